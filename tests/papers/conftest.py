import numpy as np
import pytest


@pytest.fixture(scope="session")
def small_yeast(tmp_path_factory):
    """Sixty made-up genes in the shape of the Yeast set, in a folder as Mulan lays it out."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(60, 3))
    genes = causes @ random.normal(size=(3, 103)) / 18 + random.normal(size=(60, 103)) / 50
    classes = causes @ random.normal(size=(3, 14)) > 0.5
    lines = [
        "@relation genes",
        *(f"@attribute Att{number} numeric" for number in range(103)),
        *(f"@attribute Class{number} {{0,1}}" for number in range(14)),
        "@data",
        *(",".join(f"{value:g}" for value in row) for row in np.hstack([genes, classes])),
    ]
    path = tmp_path_factory.mktemp("mulan") / "yeast.arff"
    path.write_text("\n".join(lines))
    labels = "".join(f'<label name="Class{number}"/>' for number in range(14))
    path.with_suffix(".xml").write_text(f"<labels>{labels}</labels>")
    return path

"""The two studies as pictures, each with its numbers beside it."""

import csv
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from textcat.atomic import replacing, writing
from textcat.evaluation.metrics import PAPER_METRICS
from textcat.installation import require_extra
from textcat.jobs.cross_validation import gather
from textcat.jobs.reproduce.studies import HIDDEN_RATIOS, Record, Restarts

PANELS = ("training_error", *PAPER_METRICS)


class Plots:
    """Made before the work, so that a missing extra or a bad folder is found out at once."""

    def __init__(self, folder: Path) -> None:
        require_extra("plots", "matplotlib")
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        self.folder = folder

    def draw_curves(self, dataset: str, records: list[Record]) -> Path:
        figure, panels = _figure(f"BP-MLL on {dataset}, by epoch: means over the folds")
        for ratio in HIDDEN_RATIOS:
            curve = gather(record for record in records if record["hidden_ratio"] == ratio)
            for name, axes in panels.items():
                axes.plot(curve["epoch"], curve[name], marker=".", label=f"{ratio:.0%}")
                axes.set_xlabel("epoch")
        panels[PANELS[0]].legend(title="hidden units / inputs")
        return self._save(f"{dataset}-epochs", figure, records)

    def draw_restarts(self, dataset: str, restarts: Restarts) -> Path:
        figure, panels = _figure(f"BP-MLL on {dataset}: {len(restarts.runs)} restarts on one split")
        runs = gather(restarts.runs)
        for name, axes in panels.items():
            axes.hist(runs[name], bins=20)
            axes.set_ylabel("restarts")
            axes.locator_params(axis="x", nbins=5)
            if name in restarts.ensemble:
                axes.axvline(restarts.ensemble[name], color="C1", label="ensemble of all")
        panels[PANELS[1]].legend()
        records = [*restarts.runs, {"seed": "ensemble", **restarts.ensemble}]
        return self._save(f"{dataset}-restarts", figure, records)

    def _save(self, name: str, figure: Any, records: list[Any]) -> Path:
        with replacing(self.folder / f"{name}.csv") as draft, draft.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
        picture = self.folder / f"{name}.png"
        # Given a path, Pillow 10 resolves it, and an unnamed draft's then leads nowhere.
        with replacing(picture) as draft, draft.open("wb") as image:
            figure.savefig(image, format="png", dpi=120)
        return picture


def _figure(title: str) -> tuple[Any, dict[str, Any]]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 7), layout="constrained")
    figure.suptitle(title)
    panels = dict(zip(PANELS, figure.subplots(2, 3).flat, strict=True))
    for name, axes in panels.items():
        axes.set_title(name.replace("_", " "))
    return figure, panels

"""Checks that a model's arrays fit together, since they may come from a damaged file."""

import numpy as np

from textcat.features.rows import Rows


def check_shapes(fitted: object, **axes_of_fields: str) -> dict[str, int]:
    """Axes with the same name must be equally long: `weights="inputs labels", bias="labels"`."""
    sizes: dict[str, int] = {}
    for field, names in axes_of_fields.items():
        value, axes = getattr(fitted, field), names.split()
        require(isinstance(value, np.ndarray | Rows), f"{field} is not an array")
        shape = (len(value), value.width) if isinstance(value, Rows) else value.shape
        require(len(shape) == len(axes), f"{field} does not have {len(axes)} axes")
        for axis, size in zip(axes, shape, strict=True):
            wanted = sizes.setdefault(axis, size)
            require(size == wanted, f"{field} has {size} {axis}, not {wanted}")
    return sizes


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)

"""Arrays of records, whose fields have names in NumPy (`pool["token"]`) and in kernels (`pool[n].token`)."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def record(**fields: Any) -> np.dtype:
    """A record type. Each field is given as a NumPy type, or as (type, length) for a short array."""
    return np.dtype(list(fields.items()), align=True)


def records(kind: np.dtype, length: int, /, **fields: Any) -> np.ndarray:
    """An array of records with the given fields filled, and zero in the others."""
    made = np.zeros(length, kind)
    for name, values in fields.items():
        made[name] = values
    return made


def stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Arrays of one kind of record, end to end. Copying them as plain bytes is several times as fast."""
    kind = parts[0].dtype
    return np.concatenate([part.view(np.uint8) for part in parts]).view(kind)

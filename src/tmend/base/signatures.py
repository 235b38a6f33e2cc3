"""The kernels that a first run needs, with their arguments' types, so that all can be compiled at once.

benchmarks/list_kernels.py writes the list. A kernel that is not on it is compiled later, and more slowly.
"""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import orjson
from numba import types
from numba.np.numpy_support import as_dtype, from_dtype

from tmend.base.records import record

LIST = Path(__file__).with_name("signatures.jsonl")


class Entry(NamedTuple):
    number: int
    module: str
    name: str
    cost: float
    """How long it takes to compile, in tenths of a second or so."""
    arguments: list[Any]

    def kernel(self) -> Any:
        return resolve_name(f"{self.module}:{self.name}")

    def signature(self) -> tuple[Any, ...]:
        return tuple(map(_decoded, self.arguments))


@cache
def entries() -> list[Entry]:
    return [Entry(number, *orjson.loads(line)) for number, line in enumerate(LIST.read_bytes().splitlines())]


def encoded(kind: Any) -> Any:
    """One of Numba's types as JSON."""
    if isinstance(kind, types.Array):
        array = {"array": encoded(kind.dtype), "dimensions": kind.ndim, "layout": kind.layout}
        return array if kind.mutable else array | {"readonly": True}
    if isinstance(kind, types.BaseNamedTuple):
        home = kind.instance_class
        return {"class": f"{home.__module__}:{home.__name__}", "fields": list(map(encoded, kind.types))}
    if isinstance(kind, types.Record):
        fields = as_dtype(kind)
        return {"record": {name: [fields[name].base.name, fields[name].shape] for name in fields.names or ()}}
    return as_dtype(kind).name


def _decoded(kind: Any) -> Any:
    if isinstance(kind, str):
        return from_dtype(np.dtype(kind))
    if "array" in kind:
        return types.Array(_decoded(kind["array"]), kind["dimensions"], kind["layout"], "readonly" in kind)
    if "class" in kind:
        return types.BaseTuple.from_types(list(map(_decoded, kind["fields"])), resolve_name(kind["class"]))
    return from_dtype(
        record(**{name: (base, tuple(shape)) for name, (base, shape) in kind["record"].items()})
    )

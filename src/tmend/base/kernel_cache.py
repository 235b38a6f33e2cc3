"""Compiled kernels on disk, named by their content and the processor.

Numba's own cache sits beside the source, and misses a change in another file's steps or constants.
Here a kernel's name is a hash of all that is compiled into it. So every install of the same code shares
one cache, and an edit compiles only the kernels that it reaches.
"""

import dis
import inspect
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from numba.core.registry import cpu_target
from xxhash import xxh3_128_hexdigest

from tmend.base.files import atomic_write, cache_folder
from tmend.base.precompiling import precompile


class KernelCache(caching.NullCache):
    """One file for each signature, in Numba's own encoding. Without a usable folder nothing is kept."""

    precompiles = True
    """Whether a miss has other processes compile all the listed kernels."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def holds(self, signature: Any) -> bool:
        return self._path(signature).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if self.precompiles and not self.holds(signature):
                precompile()
            data = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, _, payload = data.partition(b"\n")
        if checksum != xxh3_128_hexdigest(payload).encode():
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = serialize.dumps(compiled._reduce())
        with suppress(OSError), atomic_write(self._path(signature)) as file:
            file.write(xxh3_128_hexdigest(payload).encode() + b"\n" + payload)

    def _path(self, signature: Any) -> Path:
        compiler_setup = numba.__version__, sys.implementation.cache_tag, numba.config.BOUNDSCHECK
        processor = cpu_target.target_context.codegen().magic_tuple()
        key = _content(self._function), list(_layout(signature)), compiler_setup, processor
        return _folder() / f"{self._function.__name__.lstrip('_')}-{xxh3_128_hexdigest(repr(key).encode())}"


def _folder() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        Path(chosen).mkdir(parents=True, exist_ok=True)
        return Path(chosen)
    return cache_folder("kernels")


def _layout(kinds: Any) -> Iterator[Any]:
    """Numba's types, with the homes and fields of named tuples, which their own names leave out."""
    for kind in kinds:
        yield str(kind)
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield kind.instance_class.__module__, kind.fields
        if isinstance(kind, numba.types.BaseTuple):
            yield from _layout(kind.types)


@cache
def _content(function: FunctionType) -> str:
    """A hash of a function's code, and of every step and constant that it names."""
    parts = [function.__module__, function.__qualname__, repr(function.__defaults__)]
    for code in _nested(function.__code__):
        constants = (each for each in code.co_consts if not isinstance(each, CodeType | str))
        parts += code.co_code.hex(), *code.co_names, *map(repr, constants)
        parts += map(_described, _globals_used(code, function.__globals__))
    return xxh3_128_hexdigest("\n".join(parts).encode())


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals_used(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The globals that code reads, with `module.NAME` followed into the module."""
    for step, following in pairwise(dis.get_instructions(code)):
        if step.opname == "LOAD_GLOBAL":
            value = scope.get(step.argval)
            is_ours = isinstance(value, ModuleType) and value.__name__.startswith("tmend.")
            yield getattr(value, following.argval) if is_ours else value


def _described(value: Any) -> str:
    if hasattr(value, "py_func"):
        return _content(value.py_func) + repr(sorted(value.targetoptions.items()))
    if isinstance(value, numba.core.extending._Intrinsic):  # its file also defines its types' operators
        return xxh3_128_hexdigest(Path(inspect.getfile(value._defn)).read_bytes())
    if isinstance(value, type):
        members = getattr(value, "_fields", None) or list(getattr(value, "__members__", {}).items())
        return f"{value.__module__}.{value.__name__}{members}"
    return "" if isinstance(value, ModuleType | FunctionType) else repr(value)

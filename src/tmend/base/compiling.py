"""A process that compiles kernels into the cache, and does nothing else: `python -m tmend.base.compiling`.

Numba optimises every step and turns it into machine code, and then does both again for each caller. Only
a kernel's code is ever run, so here a step stays unoptimised until its kernel is built. That needs changes
to Numba's own classes, which is why it has a process to itself.
"""

import gc
import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen

from tmend.base.kernel_cache import KernelCache
from tmend.base.signatures import Entry, entries


class _Library(codegen.JITCodeLibrary):
    """The code of one function. Only a kernel has a wrapper by which Python calls it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._is_kernel():  # Numba's own would first make a cheaper pass, which here costs as much
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        if self._is_kernel():
            super()._finalize_final_module()
            return
        # Numba stores a pointer in a global of each function, so those must exist.
        names = [each.name for each in self._final_module.global_variables if "NumbaEnv" in each.name]
        self._codegen._add_module(
            llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        )
        self._codegen._engine.finalize_object()
        self._finalized = True

    def _is_kernel(self) -> bool:
        return self.name == "nrt" or any(
            each.name.startswith("_ZN7cpython") for each in self._final_module.functions
        )


def main(claims: Path, order: list[Entry]) -> None:
    """Compile each kernel that no other such process has claimed, and print its cost when it is done."""
    gc.disable()
    KernelCache.precompiles = False
    codegen.JITCPUCodegen._library_class = _Library
    for entry in order:
        try:
            (claims / str(entry.number)).touch(exist_ok=False)
        except FileExistsError:
            continue
        entry.kernel().compile(entry.signature())
        print(entry.cost, flush=True)


if __name__ == "__main__":
    known = entries()
    main(Path(sys.argv[1]), [known[int(number)] for number in sys.argv[2:]])

"""The process that rebuilds a cache in the background: it calls the named function on the named memory."""

import os
import sys
from contextlib import suppress
from pkgutil import resolve_name

from tmend.base.cores import cores
from tmend.base.errors import TmendError
from tmend.memory.memory import Memory

if __name__ == "__main__":
    getter, path, by_spaces = sys.argv[1:]
    os.environ["TMEND_THREADS"] = str(cores() - 1)
    if hasattr(os, "nice"):
        os.nice(19)
    with suppress(TmendError, OSError, KeyboardInterrupt):  # the caller tries for itself, and reports
        resolve_name(getter)(Memory(path, pretokenized=bool(by_spaces)))

"""A second hold on SQLite's locks, which closing a descriptor cannot undo.

When a process closes any descriptor of a file, POSIX drops all of that process's locks on the file. Other
processes then take the memory for unused, and delete a log that is still being written. tmend never opens a
memory but through SQLite (see `base.files.is_database`), yet a program that calls tmend may, if only to copy
it. Linux has locks that belong to one descriptor instead. There, each connection also takes those that say
"in use", on the bytes where SQLite looks for them.

The caller lets only one thread in at a time.
"""

import os
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

if sys.platform != "win32":
    import fcntl

Identity = tuple[int, int]

_IN_USE = {"": (0x4000_0002, 510), "-shm": (128, 1)}
"""By the suffix of the file, the start and length of the bytes that every open connection locks."""


@dataclass
class Hold:
    descriptor: int
    span: tuple[int, int]
    log: str
    connections: int = 0


_holds: dict[Identity, Hold] = {}


def identity(path: Path | str) -> Identity | None:
    """What tells a file from another that later has its name. None if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def hold(database: Path) -> list[Hold]:
    """Call this once a connection has the database's log open, and `release` before it closes."""
    taken = []
    for suffix, span in _IN_USE.items() if sys.platform == "linux" else ():
        path = f"{database}{suffix}"
        with suppress(OSError):  # a file system without such locks still has SQLite's own
            if file := identity(path):
                if file not in _holds:
                    _holds[file] = Hold(os.open(path, os.O_RDONLY), span, f"{database}-wal")
                _set(_holds[file], fcntl.F_RDLCK)
                _holds[file].connections += 1
                taken.append(_holds[file])
    return taken


def release(taken: Iterable[Hold]) -> None:
    for held in taken:
        held.connections -= 1
        if not held.connections:
            _set(held, fcntl.F_UNLCK)


def close_unused() -> None:
    """A descriptor is closed only once the log is gone, which shows that no connection has a lock to lose."""
    # Collecting garbage may close a connection, and so enter this function again, at any allocation.
    for file, held in _holds.copy().items():
        if not held.connections and not identity(held.log) and _holds.pop(file, None) is not None:
            os.close(held.descriptor)


def leave_to_parent() -> None:
    """In a forked child, whose descriptors would share their locks with the parent's."""
    while _holds:
        os.close(_holds.popitem()[1].descriptor)


def _set(held: Hold, kind: int) -> None:
    if sys.platform == "linux":
        fcntl.fcntl(
            held.descriptor, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", kind, os.SEEK_SET, *held.span, 0)
        )


@contextmanager
def changing_names(folder: Path) -> Iterator[None]:
    """Take turns with other processes at naming files in a folder, and put the new names on disk."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):  # some network shares can neither lock nor flush a folder
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                stack.callback(_flush, descriptor)
        yield


def _flush(descriptor: int) -> None:
    with suppress(OSError):
        os.fsync(descriptor)

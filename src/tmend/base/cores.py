"""How many cores tmend may use."""

import os


def cores() -> int:
    """`TMEND_THREADS`, or else the cores that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("TMEND_THREADS", "")
    return max(1, int(wanted) if wanted.isdecimal() else allowed or 1)

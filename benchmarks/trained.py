"""The models that the benchmarks measure. Each is trained once, and kept in the scratch folder."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from common import CORES, SCRATCH

from tmend import load_model
from tmend.neural import card
from tmend.neural.model import Model
from tmend.text.languages import Pair

T5 = "google-t5/t5-small"


def folder_of(name: str, minutes: float) -> Path:
    return SCRATCH / "models" / f"{name}-{minutes:g}"


def train(jobs: Mapping[str, str], pair: Pair, minutes: float, cores: int = CORES) -> dict[str, Model]:
    """`jobs` holds each model's options. Each gets so many cores, and as many run at once as fit."""

    def one(name: str) -> None:
        folder = folder_of(name, minutes)
        if not (folder / card.FILE).exists():
            options = "-o", folder, "--minutes", minutes, "--from", pair.source, "--to", pair.target
            command = [sys.executable, "-m", "tmend", "train", *map(str, options), *shlex.split(jobs[name])]
            subprocess.run(command, check=True, env=os.environ | {"TMEND_THREADS": str(cores)})

    with ThreadPoolExecutor(max(CORES // cores, 1)) as pool:
        list(pool.map(one, jobs))
    return {name: replace(load_model(folder_of(name, minutes), pair), known={}) for name in jobs}

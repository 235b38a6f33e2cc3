"""The one training loop. It runs by the clock, keeps the best weights, and resumes after a kill."""

import ctypes
import json
import math
import os
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from accelerate import Accelerator
from safetensors import SafetensorError, safe_open

from tmend.base.errors import TmendError
from tmend.base.files import atomic_write
from tmend.base.kernels import cores
from tmend.base.progress import log
from tmend.neural.network import Batch, Network, Sample, bucket

LATEST = "latest.safetensors"

_WARM_UP = 0.04
_REPORT_SECONDS = 20.0
_WORK_PER_CHORE = 50
"""Seconds of training for each second spent on validating, and for each spent on saving."""
_GPU_BATCH_FACTOR = 8


class Stage(NamedTuple):
    """Samples to learn from until a share of the time has gone."""

    until: float
    samples: Sequence[Sample]


@dataclass
class State:
    seconds: float = 0.0
    examples: int = 0
    stage: int = 0
    steps: int = 0
    """The steps taken in this stage."""
    best: float = math.inf
    """The lowest loss a piece on the validation set."""


def start_devices() -> Accelerator:
    """A GPU, or one process's share of several under `accelerate launch`, or else the CPU."""
    torch.set_num_threads(min(torch.get_num_threads(), cores()))
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    if platform.libc_ver()[0] == "glibc":
        # Keep freed tensors for the next step, since the kernel zeroes every page that it hands out.
        libc, trim_threshold, mmap_max = ctypes.CDLL(None), -1, -4
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)
    return Accelerator()


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Loop:
    def __init__(self, network: Network, devices: Accelerator, folder: Path, seconds: float) -> None:
        """`folder` holds the checkpoints. One that is there already is taken up."""
        self._network, self._devices, self._seconds = network.to(devices.device), devices, seconds
        self._latest, self._best = folder / LATEST, folder / "best.safetensors"
        self._learned = {name: each for name, each in network.named_parameters() if each.requires_grad}
        self._optimizer = network.optimizer()
        self._peaks = [group["lr"] for group in self._optimizer.param_groups]
        self._pieces = network.batch_pieces * (1 if devices.device.type == "cpu" else _GPU_BATCH_FACTOR)
        self.state = self._resume() if self._latest.exists() else State()
        self._parallel = devices.prepare(network)

    def run(self, stages: Sequence[Stage], validation: Sequence[Sample]) -> State:
        """Train until the time is up, and leave the network with its best weights."""
        state, held_out = self.state, bucket(validation, self._network.batch_rows, self._pieces)
        began = time.monotonic() - state.seconds
        validate = partial(self._validate, held_out)
        due: dict[Callable[[], None], float] = {
            validate: self._seconds / 5,
            self._save: min(self._seconds / 10, 60),
        }
        reported, losses = state.seconds, []
        while state.stage < len(stages):
            until, samples = stages[state.stage]
            for epoch, batch in self._batches(samples, state.steps):
                if state.seconds >= until * self._seconds:
                    break
                losses.append(self._step(batch, repeated=epoch > 0))
                state.steps += 1
                state.examples += round(self._mean(len(batch.inputs)) * self._devices.num_processes)
                state.seconds = self._mean(time.monotonic() - began)
                if state.seconds >= reported + _REPORT_SECONDS:
                    self._report(f"loss {sum(losses) / len(losses):.3f}")
                    reported, losses = state.seconds, []
                for chore, moment in due.items():
                    if moment <= state.seconds < 0.95 * self._seconds:
                        chore()
                        spent = self._mean(time.monotonic() - began) - state.seconds
                        state.seconds += spent
                        due[chore] = state.seconds + max(spent * _WORK_PER_CHORE, min(self._seconds / 30, 60))
            state.stage, state.steps = state.stage + 1, 0
        validate()
        self._save()
        self._devices.wait_for_everyone()
        if not math.isfinite(state.best):
            raise TmendError(f"{self._latest.parent}: training diverged: the validation loss is not a number")
        self._network.load_state_dict(safetensors.torch.load_file(self._best), strict=False)
        return state

    def _batches(self, samples: Sequence[Sample], skip: int) -> Iterator[tuple[int, Batch]]:
        """This process's batches, each with the number of its pass over the samples."""
        rows, processes = self._network.batch_rows, self._devices.num_processes
        every = ((epoch, batch) for epoch in count() for batch in bucket(samples, rows, self._pieces, epoch))
        return islice(every, skip * processes + self._devices.process_index, None, processes)

    def _step(self, batch: Batch, repeated: bool) -> float:
        network, gone = self._network, self.state.seconds / self._seconds
        share = min((gone + _WARM_UP / 20) / _WARM_UP, (1 - gone) / (1 - _WARM_UP))
        for group, peak in zip(self._optimizer.param_groups, self._peaks, strict=True):
            group["lr"] = peak * share
        if network.training != (dropout := repeated or not network.pretrained):
            network.train(dropout)
        device = self._devices.device
        with torch.autocast(device.type, torch.bfloat16, network.pretrained and _has_bfloat16(device)):
            loss = self._parallel(batch)
        self._devices.backward(loss / (len(batch.inputs) if network.loss_by_row else batch.pieces))
        torch.nn.utils.clip_grad_norm_(self._learned.values(), network.clip)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.item() / batch.pieces

    def _mean(self, value: float) -> float:
        """Over the processes, which must share one clock to stop and to validate at the same step."""
        return self._devices.reduce(torch.tensor(float(value), device=self._devices.device), "mean").item()

    def _validate(self, held_out: Sequence[Batch]) -> None:
        self._network.eval()
        with torch.no_grad():
            loss = sum(self._network(batch).item() for batch in held_out) / sum(
                each.pieces for each in held_out
            )
        improved = loss < self.state.best
        self.state.best = min(self.state.best, loss)
        self._report(f"validation loss {loss:.3f}{', the best so far' if improved else ''}")
        if improved and self._devices.is_main_process:
            _write(self._best, self._learned)

    def _save(self) -> None:
        if self._devices.is_main_process:
            moments = {
                f"{number}/{name}": value
                for number, values in self._optimizer.state_dict()["state"].items()
                for name, value in values.items()
            }
            _write(self._latest, self._learned | moments, {"state": json.dumps(asdict(self.state))})

    def _resume(self) -> State:
        try:
            with safe_open(self._latest, "pt") as file:
                state = State(**json.loads(file.metadata()["state"]))
            tensors = safetensors.torch.load_file(self._latest)
            self._network.load_state_dict({name: tensors.pop(name) for name in self._learned}, strict=False)
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise TmendError(f"{self._latest}: is damaged; delete it to start again: {error}") from None
        saved = self._optimizer.state_dict()
        saved["state"] = {}
        for key, value in tensors.items():
            number, name = key.split("/")
            saved["state"].setdefault(int(number), {})[name] = value.clone()
        self._optimizer.load_state_dict(saved)
        log.info("Resuming after %.1f minutes", state.seconds / 60)
        return state

    def _report(self, news: str) -> None:
        seconds, examples = self.state.seconds, self.state.examples
        if self._devices.is_main_process:
            clock = f"{seconds / 60:.1f} of {self._seconds / 60:g} minutes"
            log.info("%s, %s examples (%.1f a second), %s", clock, f"{examples:,}", examples / seconds, news)


def _write(path: Path, tensors: dict[str, torch.Tensor], notes: dict[str, str] | None = None) -> None:
    with atomic_write(path) as file:
        file.write(
            safetensors.torch.save({name: each.detach().cpu() for name, each in tensors.items()}, notes)
        )

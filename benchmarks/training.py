"""`tmend train` beside a stock `Seq2SeqTrainer`: t5-small on the law memory, two minutes each.

`TMEND_BASE` names another T5 model.
"""

import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import TMEND, main, stored, table

from tmend.memory.memory import Memory
from tmend.neural.examples import from_memory
from tmend.neural.inputs import build_input
from tmend.neural.settings import Settings

BASE = os.environ.get("TMEND_BASE", "google-t5/t5-small")
MINUTES = 2


def _megabytes(process: int | str) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _quarters(sizes: list[float]) -> list[float]:
    """The peak in each quarter of a run."""
    return [max(sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4 + 1]) for n in range(4)]


def _ours(memory: Path, minutes: float) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        options = "--base", BASE, "--mode", "unified", "--minutes", str(minutes)
        command = [TMEND, "train", "--memory", memory, "-o", folder, *options]
        process, sizes = subprocess.Popen(command, stderr=log), []
        while process.poll() is None:
            sizes.append(_megabytes(process.pid))
            time.sleep(0.25)
        log.seek(0)
        report = log.read()
    if process.returncode:
        raise SystemExit(report)
    return [float(re.findall(r"\(([\d.]+) a second\)", report)[-1]), *_quarters(sizes)]


def _stock(path: Path, minutes: float) -> list[float]:
    """Default arguments, on examples drawn and built as tmend's are. It does not validate or save."""
    import transformers

    memory = Memory(path)
    settings, tokenizer = Settings(memory.pair), transformers.AutoTokenizer.from_pretrained(BASE)
    examples = [
        tokenizer(
            "translate English to French: "
            + build_input(settings.recipe, source, [m.target for m in matches]),
            text_target=target,
            truncation=True,
            max_length=320,
        )
        for (source, matches, _), target in from_memory(memory, settings, minutes * 1e6).stages[0][1]
    ]
    sizes, times = [], []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            sizes.append(_megabytes("self"))
            times.append(time.monotonic())
            control.should_training_stop = times[-1] - times[0] > minutes * 60

    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(BASE)
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.Seq2SeqTrainingArguments(folder, save_strategy="no", disable_tqdm=True)
        collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
        trainer = transformers.Seq2SeqTrainer(model, arguments, collator, examples, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return [(len(times) - 1) * arguments.train_batch_size / (times[-1] - times[0]), *_quarters(sizes)]


def speed(scale: float) -> None:
    memory, minutes = stored("law.en-fr"), MINUTES * scale
    ours = _ours(memory, minutes)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        stock = apart.submit(_stock, memory, minutes).result()
    header = ("Trainer", "times", "Examples/s", "Peak MB, first quarter", "second", "third", "last")
    rows = [("tmend train", ours[0] / stock[0], *ours), ("Seq2SeqTrainer", 1, *stock)]
    table(f"Training {BASE} for {minutes:g} minutes", header, rows)


if __name__ == "__main__":
    main(__doc__, speed)

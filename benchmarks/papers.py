"""Every row of Bulté and Tezcan's Table 6 and of Ortega et al.'s Table 2, on the law corpus.

The baseline, `nfr` and `ape` are the models of `models.py law`. Each of the papers' own set-ups is one of
these, trained a little further on its own data. The papers' figures are for the DGT-TM, into Dutch and
German, so only the differences compare.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common import CORPORA, stored, table
from models import LAW_MINUTES, SHORT_MINUTES, law_models, train_on
from trained import folder_of

from tmend import Memory, Pipeline, open_engine
from tmend.evaluation import tables
from tmend.evaluation.figures import figures
from tmend.evaluation.metrics import Scorer
from tmend.evaluation.segments import Segment, with_matches
from tmend.evaluation.splits import temporary_memory
from tmend.evaluation.systems import Run, System, outside_run
from tmend.evaluation.testset import read_test

VARIANTS = {
    "dedicated": ("nfr", "--mode dedicated"),
    "unified": ("nfr", "--mode unified"),
    "ape-mt": ("ape", "--synthetic 1"),
    "ape-random": ("ape", "--synthetic 0 --drafts random --threshold 0.6"),
    "ape-oracle": ("ape", "--synthetic 0 --drafts oracle --threshold 0.6"),
}
SHOWN = ("bleu", "ter", "meteor", "wer", "edits_saved", "made_worse", "stale_numbers")


class Row(NamedTuple):
    """A configuration. `engine` and `models` hold the names of models, or "phrases"."""

    name: str
    published: str = "–"
    """The paper's BLEU / TER."""
    engine: str | None = "phrases"
    models: tuple[str, ...] = ()
    matches: bool = True
    repair: bool = True
    selection: str = "ranker"
    drafts: str = "ranker"


def alone(name: str, published: str, engine: str | None, *models: str, **options: object) -> Row:
    """A model's output as it is, with no choice made after it."""
    return Row(name, published, engine, models, selection="model", **options)


GOOGLE = Row("Google Translate", "44.37 / 41.51")
BULTE = [
    Row("Baseline NMT", "51.45 / 36.21", "baseline", matches=False),
    Row("Baseline SMT", "54.21 / 35.99", matches=False),
    Row("Raw match, else NMT", engine="baseline", repair=False),
    Row("Baseline TM-SMT", "55.72 / 34.96"),
    GOOGLE,
    alone("NFR dedicated + NMT back-off", "58.91 / 31.36", "baseline", "dedicated", repair=False),
    alone("NFR unified", "58.60 / 31.57", None, "unified", repair=False),
    alone("NFR pieced, tmend's default", "–", None, "nfr", repair=False),
    Row("The whole of tmend", engine=None, models=("ape",)),
]
ORTEGA = [
    Row("TM", "64.95 / 25.42", repair=False),
    Row("PBMT", "39.62 / 49.74", matches=False),
    Row("NMT", "51.54 / 36.75", "baseline", matches=False),
    alone("Phrase-based MT-APE", "60.02 / 31.60", "phrases", "ape-mt", matches=False),
    alone("NMT-APE", "56.58 / 33.77", "baseline", "ape-mt", matches=False),
    Row("FMR Rand", "58.38 / 32.17", selection="random"),
    Row("FMR Oracle", "68.36 / 23.03", selection="oracle"),
    Row("FMR with tmend's ranker"),
    alone("FMR-APE Rand", "66.56 / 26.20", "phrases", "ape-random", drafts="random"),
    alone("FMR-APE Oracle", "80.54 / 15.60", "phrases", "ape-oracle", drafts="oracle"),
    alone("FMR-APE Oracle-Rand", "74.44 / 20.26", "phrases", "ape-oracle", drafts="random"),
    alone("FMR-APE with tmend's ranker", "–", "phrases", "ape"),
]


def report(
    title: str, rows: list[Row], segments: list[Segment], scorer: Scorer, run: Callable[[Row], Run | None]
) -> None:
    """Significance is tested against the first row that runs."""
    runs = {row.name: done for row in rows if (done := run(row))}
    scored = figures(segments, runs, scorer, next(iter(runs)))

    def cells(row: Row) -> list[str]:
        if not (scores := scored["systems"].get(row.name)):
            return [row.name, row.published, "not run", *[""] * len(SHOWN)]
        numbers = (tables.number(scores[key]) for key in SHOWN)
        return [tables.label(scored, row.name), row.published, *numbers, f"{scores['p']['bleu']:.3f}"]

    header = [
        "System",
        "Paper's BLEU / TER",
        *map(tables.LABELS.get, SHOWN),
        f"p of BLEU against {scored['baseline']}",
    ]
    table(title, header, map(cells, rows))
    table(*tables.by_band(scored, "bleu"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the minutes of training")
    parser.add_argument("--segments", type=int, help="score only the first so many")
    parser.add_argument("--google", type=Path, metavar="FILE", help="Google Translate's output")
    options = parser.parse_args()

    memory = Memory(stored("law.en-fr"))
    sample = read_test([CORPORA / "law.en-fr.test.tsv"], memory.pair)
    google = options.google and sample.outputs(options.google)[: options.segments]
    models = law_models(options.scale)
    folders = {name: folder_of(f"law-{name}", LAW_MINUTES * options.scale) for name in models}
    jobs = {name: f"--base '{folders[task]}' --task {task} {own}" for name, (task, own) in VARIANTS.items()}
    models |= train_on("law.en-fr", "law", jobs, SHORT_MINUTES * options.scale, 1)
    engines = {
        None: None,
        "phrases": open_engine("phrases", memory),
        "baseline": open_engine(f"model:{folders['baseline']}", memory),
    }
    segments = with_matches(sample.units[: options.segments], [memory])
    scorer = Scorer(memory.pair.target, only=SHOWN[:4])

    def run(threshold: float, row: Row) -> Run | None:
        if row is GOOGLE:
            return google and outside_run(segments, google)
        print(f"Running {row.name}", file=sys.stderr)
        pipeline = Pipeline(
            [memory if row.matches else nothing],
            threshold,
            engines[row.engine],
            models=[models[name] for name in row.models],
            repair=row.repair,
            selection=row.selection,
            drafts=row.drafts,
        )
        return System(row.name, pipeline).run(segments)

    print(f"{len(segments):,} segments of law.en-fr.test")
    with temporary_memory(memory) as nothing:
        report("Bulté and Tezcan, Table 6, at a threshold of 0.5", BULTE, segments, scorer, partial(run, 0.5))
        report("Ortega et al., Table 2, at a threshold of 0.6", ORTEGA, segments, scorer, partial(run, 0.6))


if __name__ == "__main__":
    main()

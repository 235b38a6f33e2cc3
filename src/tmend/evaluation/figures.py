"""Every figure of an evaluation, in the shape that `evaluate --json` prints."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from tmend.evaluation.metrics import Scorer
from tmend.evaluation.savings import calibration, outcomes, summed
from tmend.evaluation.segments import Segment
from tmend.evaluation.summary import Figures, whole_text
from tmend.evaluation.systems import Run
from tmend.evaluation.words import words
from tmend.text.bands import BANDS


def figures(segments: Sequence[Segment], runs: Mapping[str, Run], scorer: Scorer, baseline: str) -> Figures:
    """Score each run over all segments, over the matched ones, and by band."""
    references = [segment.reference for segment in segments]
    counts = {name: scorer.counts(run.proposals, references) for name, run in runs.items()}
    fared = {name: outcomes(segments, run.proposals) for name, run in runs.items()}
    matched = [row for row, segment in enumerate(segments) if segment.match]
    bands = {
        name: [row for row, segment in enumerate(segments) if segment.band == name] for name in BANDS[::-1]
    }
    bands = {name: rows for name, rows in bands.items() if rows}

    def size(rows: list[int]) -> Figures:
        tokens = fmean([len(words(segments[row].query.source)) for row in rows] or [0])
        return {"segments": len(rows), "share": 100 * len(rows) / len(segments), "source_tokens": tokens}

    def scores(name: str, rows: list[int], tested: bool = False) -> Figures:
        ours, theirs = ({key: each[rows] for key, each in counts[one].items()} for one in (name, baseline))
        saved = summed([fared[name][row] for row in rows])
        return (
            scorer.scores(ours) | saved._asdict() | ({"p": scorer.p_values(ours, theirs)} if tested else {})
        )

    def system(name: str, run: Run) -> Figures:
        bins, error = calibration(segments, run.proposals)
        return scores(name, list(range(len(segments))), tested=True) | {
            "label": f"{name} (sees the reference)" if run.sees_reference else name,
            "whole_text": whole_text(fared[name]),
            "description": run.description,
            "sees_reference": run.sees_reference,
            "matched": scores(name, matched, tested=True) if matched else None,
            "bands": {band: scores(name, rows) for band, rows in bands.items()},
            "calibration": {"error": error, "bins": [each._asdict() for each in bins]},
        }

    return {
        "systems": {name: system(name, run) for name, run in runs.items()},
        "baseline": baseline,
        "segments": len(segments),
        "matched": size(matched),
        "bands": {name: size(rows) for name, rows in bands.items()},
        "signatures": {name: metric.signature for name, metric in scorer.metrics.items()},
    }

"""What one system does for the whole test set, as figures and then in plain words."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from tmend.evaluation.metrics import RESAMPLES
from tmend.evaluation.savings import Outcome, percent, share
from tmend.evaluation.words import unedited_share

Figures = dict[str, Any]

CONFIDENT = 0.8
"""Proposals at this confidence or above are set against the rest."""
_ENOUGH_PROPOSALS = 20
_ENOUGH_ERRORS = 5
_ENOUGH_SEGMENTS = 300
_SOUND_CONFIDENCE_ERROR, _ROUGH_CONFIDENCE_ERROR = 7, 15
_SOUND_CATCH, _ROUGH_CATCH = 0.9, 0.5
_MANY_FALSE_ALARMS = 40
_MANY_EMPTY = 15
_MANY_WORSE = 15
_WORTH_A_LARGER_MEMORY = 2


def whole_text(outcomes: Sequence[Outcome]) -> Figures:
    """Figures over all segments, matched or not. Shares are in percent."""
    before, after = np.array([(one.before, one.after) for one in outcomes]).T
    rated = [one for one in outcomes if one.proposal.target and one.proposal.confidence is not None]
    ready = sum(one.ready for one in outcomes)
    empty = sum(one.proposal.target is None for one in outcomes)
    matched = [one for one in outcomes if one.segment.match]
    return {
        "edits_before": int(before.sum()),
        "edits_after": int(after.sum()),
        "edits_saved": percent(int(before.sum() - after.sum()), int(before.sum())),
        "interval": _interval(before, after),
        "ready": ready,
        "drafts": len(outcomes) - ready - empty,
        "empty": empty,
        "blatant": sum(one.blatant for one in matched),
        "silent": sum(one.silent for one in matched),
        "confident": _quality([one for one in rated if (one.proposal.confidence or 0) >= CONFIDENT]),
        "less_confident": _quality([one for one in rated if (one.proposal.confidence or 0) < CONFIDENT]),
    }


def _interval(before: np.ndarray, after: np.ndarray) -> list[float] | None:
    """The range that holds the saving in 95% of bootstrap resamples of the segments."""
    random = np.random.default_rng(0)
    draws = (random.integers(len(before), size=len(before)) for _ in range(RESAMPLES))
    saved = [100 * (1 - after[rows].sum() / total) for rows in draws if (total := before[rows].sum())]
    return np.percentile(saved, [2.5, 97.5]).tolist() if saved and len(before) > 1 else None


def _quality(outcomes: Sequence[Outcome]) -> Figures:
    unedited = [unedited_share(one.proposal.target or "", one.segment.reference) for one in outcomes]
    return {
        "proposals": len(outcomes),
        "unedited": 100 * fmean(unedited) if outcomes else None,
        "ready": share(one.ready for one in outcomes),
    }


def _subject(figures: Figures) -> Figures:
    return figures["systems"][figures["subject"]]


def saving(figures: Figures) -> str:
    whole = _subject(figures)["whole_text"]
    if (saved := whole["edits_saved"]) is None:
        return f"The raw matches need no edit, and tmend's proposals need {whole['edits_after']:,}."
    said = f"The whole text needs {abs(saved):.0f}% {'more' if saved < 0 else 'fewer'} edits with tmend"
    return f"{said} than with raw matches alone."


def margin(figures: Figures) -> str:
    whole = _subject(figures)["whole_text"]
    counts = f"That is {whole['edits_after']:,} word edits in place of {whole['edits_before']:,}."
    if not whole["interval"]:
        return counts
    low, high = whole["interval"]
    return (
        f"{counts} On more text of this kind, expect a saving between {low:z.0f}% and {high:z.0f}%"
        " (the 95% interval)."
    )


def shares(figures: Figures) -> str:
    whole = _subject(figures)["whole_text"]
    return (
        f"Of {figures['segments']:,} segments, {whole['ready']:,} came out ready, {whole['drafts']:,} got a"
        f" draft that needs editing, and {whole['empty']:,} got nothing."
    )


def trust_in_confidence(figures: Figures) -> tuple[str, str]:
    """A verdict, and its grounds."""
    whole, error = _subject(figures)["whole_text"], _subject(figures)["calibration"]["error"]
    high, low = whole["confident"], whole["less_confident"]
    if (count := high["proposals"] + low["proposals"]) < _ENOUGH_PROPOSALS:
        return "Too few proposals to tell.", f"It takes {_ENOUGH_PROPOSALS}, and this test has {count}."
    grounds = [f"Confidence is off by {error:.0f} points on average."]
    for name, group in (f"{CONFIDENT:.0%} or more", high), (f"under {CONFIDENT:.0%}", low):
        if group["proposals"]:
            grounds.append(
                f"At {name} ({group['proposals']:,} proposals), {group['unedited']:.0f}% of the words needed"
                f" no edit, and {group['ready']:.0f}% of the proposals were ready."
            )
    if error <= _SOUND_CONFIDENCE_ERROR:
        return "Yes, as a guide to effort.", " ".join(grounds)
    return "Roughly." if error <= _ROUGH_CONFIDENCE_ERROR else "No.", " ".join(grounds)


def trust_in_doubts(figures: Figures) -> tuple[str, str]:
    """A verdict, and its grounds."""
    whole, false_alarms = _subject(figures)["whole_text"], _subject(figures)["false_alarms"]
    blatant, caught = whole["blatant"], whole["blatant"] - whole["silent"]
    grounds = f"Proposals that left out a new word, or left it untranslated: {blatant:,}."
    if blatant:
        grounds += f" Of those, {caught:,} had a doubt and {whole['silent']:,} had none."
    if false_alarms is not None:
        grounds += f" {false_alarms:.0f}% of the ready proposals had a doubt that they did not need."
    if blatant < _ENOUGH_ERRORS:
        return "Too few errors to tell.", grounds
    if caught >= _SOUND_CATCH * blatant:
        noisy = (false_alarms or 0) > _MANY_FALSE_ALARMS
        return "Yes, but many are needless." if noisy else "Yes, for missing words.", grounds
    return "Partly." if caught >= _ROUGH_CATCH * blatant else "No.", grounds


def advice(figures: Figures) -> list[str]:
    """What to try next, most pressing first."""
    return list(_advice(figures)) or ["Nothing stands out. Read the failures below before you rely on it."]


def _advice(figures: Figures) -> Iterator[str]:
    ours = _subject(figures)
    empty = 100 * ours["whole_text"]["empty"] / figures["segments"]
    if figures["engine_failures"]:
        yield "Get the engine working, and evaluate again."
    elif empty >= _MANY_EMPTY and not figures["engines"]:
        yield f"Add a machine translation engine with --mt, as {empty:.0f}% of the segments got nothing."
    rivals = {
        name: system["document_wer"]
        for name, system in figures["systems"].items()
        if not system["sees_reference"] and system["document_wer"] < ours["document_wer"]
    }
    if rivals:
        best = figures["systems"][min(rivals, key=rivals.__getitem__)]["label"]
        yield f"Look at “{best}” in the tables: it needed fewer edits than tmend over the whole text."
    if len(curve := figures.get("curve", ())) > 1:
        half, whole = (point["matched"] for point in curve[-2:])
        if whole - half >= _WORTH_A_LARGER_MEMORY:
            yield (
                f"Add more translations of this kind with a second --memory. Half of this memory matches"
                f" {half:.0f}% of the segments, and all of it {whole:.0f}%."
            )
    if (ours["made_worse"] or 0) >= _MANY_WORSE:
        yield (
            f"Give your terms with --glossary, or raise --threshold: {ours['made_worse']:.0f}% of the"
            " matches were made worse."
        )
    if figures["segments"] < _ENOUGH_SEGMENTS:
        yield f"Test on {_ENOUGH_SEGMENTS} segments or more, for a narrower margin."

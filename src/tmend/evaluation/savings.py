"""What proposals save a translator over the raw matches, and what harm they do. All in percent."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from tmend.evaluation.blatant import is_blatant
from tmend.evaluation.metrics import chrf
from tmend.evaluation.segments import Segment
from tmend.evaluation.words import edits, unedited_share, words
from tmend.text.codes import display, plain
from tmend.text.placeholders import agree
from tmend.text.proposals import Proposal

_DIGITS = re.compile(r"\d+")


class Savings(NamedTuple):
    """Figures are over the segments with a raw match, unless said. One with nothing to count is None."""

    edits_saved: float | None
    made_worse: float | None
    ready: float | None
    """The proposal needs no edit."""
    chrf_gain: float | None
    """The proposals' chrF less the raw matches'."""
    document_wer: float | None
    """Over all segments. One with no proposal counts as its raw match, or else as empty."""
    blatant: float | None
    silent: float | None
    """Blatant, with no doubt."""
    false_alarms: float | None
    """The share of the ready proposals that have a doubt."""
    stale_numbers: float | None
    no_proposal: float | None
    broken_placeholders: float | None
    """Over all proposals, with a match or without."""


class Outcome(NamedTuple):
    """How one proposal fared against its reference."""

    segment: Segment
    proposal: Proposal
    before: int
    """The edits that the raw match needs. With no match, that is every token of the reference."""
    after: int
    """The edits that the draft needs."""
    blatant: bool

    @property
    def ready(self) -> bool:
        return self.proposal.target is not None and self.after == 0

    @property
    def doubted(self) -> bool:
        return bool(self.proposal.doubts)

    @property
    def silent(self) -> bool:
        return self.blatant and not self.doubted


class Bin(NamedTuple):
    """Proposals of like confidence: how many, their mean confidence, and their mean unedited share."""

    proposals: int
    confidence: float
    unedited: float


class Calibration(NamedTuple):
    bins: list[Bin]
    error: float | None
    """The mean gap between a bin's confidence and its unedited share, weighted by its proposals."""


def outcomes(segments: Sequence[Segment], proposals: Sequence[Proposal]) -> list[Outcome]:
    return [
        Outcome(segment, proposal, *edits_before_and_after(segment, proposal), is_blatant(segment, proposal))
        for segment, proposal in zip(segments, proposals, strict=True)
    ]


def savings(segments: Sequence[Segment], proposals: Sequence[Proposal]) -> Savings:
    return summed(outcomes(segments, proposals))


def summed(every: Sequence[Outcome]) -> Savings:
    matched = [one for one in every if one.segment.match]
    raw_edits = sum(one.before for one in matched)
    return Savings(
        edits_saved=percent(raw_edits - sum(one.after for one in matched), raw_edits),
        made_worse=share(one.after > one.before for one in matched),
        ready=share(one.ready for one in matched),
        chrf_gain=_chrf_gain(matched),
        document_wer=percent(
            sum(one.after for one in every), sum(len(words(one.segment.reference)) for one in every)
        ),
        blatant=share(one.blatant for one in matched),
        silent=share(one.silent for one in matched),
        false_alarms=share(one.doubted for one in matched if one.ready),
        stale_numbers=share(has_stale_number(one.segment, one.proposal) for one in matched),
        no_proposal=share(one.proposal.target is None for one in matched),
        broken_placeholders=share(
            not agree(display(one.segment.query.source), display(one.proposal.target))
            for one in every
            if one.proposal.target is not None
        ),
    )


def draft(segment: Segment, proposal: Proposal) -> str:
    """What a translator starts from: the proposal, or else the raw match, or else nothing."""
    return segment.raw_target if proposal.target is None else proposal.target


def _chrf_gain(matched: Sequence[Outcome]) -> float | None:
    if not matched:
        return None
    references = [one.segment.reference for one in matched]
    proposed = chrf([draft(one.segment, one.proposal) for one in matched], references)
    return proposed - chrf([one.segment.raw_target for one in matched], references)


def edits_before_and_after(segment: Segment, proposal: Proposal) -> tuple[int, int]:
    """The edits that the raw match needs, and the proposal. No proposal counts as the raw match."""
    return edits(segment.raw_target, segment.reference), edits(draft(segment, proposal), segment.reference)


def has_stale_number(segment: Segment, proposal: Proposal) -> bool:
    """Whether a number of the match's source is in the proposal, but not in the source or reference."""
    match = proposal.match or segment.match
    if match is None or proposal.target is None:
        return False
    carried = _numbers(match.source) & _numbers(proposal.target)
    return bool(carried - _numbers(segment.query.source) - _numbers(segment.reference))


def _numbers(text: str) -> set[str]:
    """Runs of digits, which `1,250.50` and `1.250,50` have in common."""
    return set(_DIGITS.findall(plain(text)))


def calibration(segments: Sequence[Segment], proposals: Sequence[Proposal]) -> Calibration:
    """Set confidence against the share of tokens that did need no edit, in ten bins of equal width."""
    tenths = defaultdict(list)
    for segment, proposal in zip(segments, proposals, strict=True):
        if proposal.target is not None and proposal.confidence is not None:
            unedited = unedited_share(proposal.target, segment.reference)
            tenths[min(int(10 * proposal.confidence), 9)].append((100 * proposal.confidence, 100 * unedited))
    bins = [Bin(len(pairs), *map(fmean, zip(*pairs, strict=True))) for _, pairs in sorted(tenths.items())]
    gaps = [abs(each.confidence - each.unedited) for each in bins]
    return Calibration(bins, fmean(gaps, [each.proposals for each in bins]) if bins else None)


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def share(cases: Iterable[bool]) -> float | None:
    """The percentage of the cases that are true."""
    listed = list(cases)
    return percent(sum(listed), len(listed))

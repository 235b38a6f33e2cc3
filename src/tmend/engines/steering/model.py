"""The steered model as an engine: it writes translations of its own, and judges the drafts."""

import re
from collections.abc import Sequence
from pathlib import Path

import orjson

from tmend.engines.gateway import Gateway
from tmend.engines.outgoing import Outgoing
from tmend.engines.protocol import Answer, Brief, Check, Term, plain_briefs
from tmend.engines.steering.backend import Job, Steering
from tmend.engines.steering.sentences import BySentence
from tmend.engines.terms import unused
from tmend.text.languages import Pair
from tmend.text.units import Match, Query

_TERM_SCORE = 1.0  # a term steers as a perfect match would


class SteeredModel(Gateway):
    """The engine for the folder of a Marian or T5 model."""

    examples = 8
    judges = True

    def __init__(self, name: str, folder: Path, pair: Pair) -> None:
        super().__init__(Steering(name, folder, pair))
        self._pair = pair

    def translate(
        self, sources: Sequence[str], examples: Sequence[Sequence[Match]] | None = None
    ) -> list[str | None]:
        return [next(iter(answer.targets), None) for answer in self.answer(plain_briefs(sources, examples))]

    def answer(self, briefs: Sequence[Brief], check: Check | None = None) -> list[Answer]:
        """Only translations that use the terms are given. One is always made with the terms held in place."""
        with_terms = [n for n, brief in enumerate(briefs) if brief.terms]
        held = dict(zip(with_terms, self._with_terms_held([briefs[n] for n in with_terms]), strict=True))
        answers = self._answers(
            [brief._replace(drafts=[*brief.drafts, *held.get(n, ())]) for n, brief in enumerate(briefs)]
        )
        for n, targets in held.items():
            following = [target for target in answers[n].targets if not unused(briefs[n].terms, target)]
            answers[n] = answers[n]._replace(targets=following or targets)
        return answers

    def _with_terms_held(self, briefs: list[Brief]) -> list[list[str]]:
        """The best translation of each, if any, with its terms sent as placeholders and then written in."""
        slots = [{f"{{tmend_term_{n}}}": term for n, term in enumerate(brief.terms)} for brief in briefs]
        asked = [
            Brief(Query(_slotted(brief.query.source, some)), brief.matches)
            for brief, some in zip(briefs, slots, strict=True)
        ]
        return [
            [_filled(target, some) for target in answer.targets[:1]]
            for answer, some in zip(self._answers(asked), slots, strict=True)
        ]

    def _answers(self, briefs: Sequence[Brief]) -> list[Answer]:
        segments = [BySentence(brief, self._pair) for brief in briefs]
        answers = iter(self._whole([brief for segment in segments for brief in segment.briefs]))
        return [segment.joined([next(answers) for _ in segment.briefs]) for segment in segments]

    def _whole(self, briefs: Sequence[Brief]) -> list[Answer]:
        requests = [orjson.dumps(tuple(job_for(brief))).decode() for brief in briefs]
        # Segments of like length end together, which keeps a batch full.
        order = sorted(range(len(briefs)), key=lambda n: len(briefs[n].query.source))
        replies = self.ask(requests[n] for n in order if Outgoing(briefs[n].query.source).has_letters)
        answers = []
        for brief, request in zip(briefs, requests, strict=True):
            targets, scores = orjson.loads(replies[request]) if request in replies else ({}, [])
            judged = {
                draft: score for draft, score in zip(brief.drafts, scores, strict=False) if score is not None
            }
            answers.append(Answer(list(targets), judged | targets))
        return answers


def job_for(brief: Brief) -> Job:
    terms = [(term.source, term.target, _TERM_SCORE) for term in brief.terms]
    matches = [(match.source, match.target, match.score) for match in brief.matches]
    return Job(brief.query.source, [*terms, *matches], list(brief.drafts))


def _slotted(source: str, slots: dict[str, Term]) -> str:
    names = {term.source: slot for slot, term in slots.items()}
    any_term = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![A-Za-z])(?:{any_term})(?![A-Za-z])", lambda found: names[found[0]], source)


def _filled(target: str, slots: dict[str, Term]) -> str:
    for slot, term in slots.items():
        if target.startswith(slot) and term.source[0].isupper():
            target = term.target[0].upper() + term.target[1:] + target.removeprefix(slot)
        target = target.replace(slot, term.target)
    return target

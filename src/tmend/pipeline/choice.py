"""The choice among the candidates of all sources.

Each source has put its own in order, and each confidence is an estimate of the same thing: the share of
tokens that need no edit. So the sources' best candidates are compared by confidence, once a steered model
has had its say on the memory's. One that uses more of the glossary's terms wins before any other.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tmend.engines.protocol import Term
from tmend.engines.terms import unused
from tmend.pipeline.batch import Batch
from tmend.pipeline.consensus import Ballot
from tmend.pipeline.sources.protocol import Shortlists
from tmend.pipeline.sources.raw import RAW
from tmend.pipeline.sources.repairs import REPAIR
from tmend.text.proposals import Candidate

SENTENCES, PHRASES = "sentences", "phrases"
_FROM_MEMORY = (RAW, SENTENCES, REPAIR, PHRASES)  # in order of precedence

_POOR = 0.55  # a repair that seems worse than this is seldom so, as it is close to an approved unit
_NEUTRAL_CONFIDENCE = 0.6  # of a trained model whose trust is 0
_CONFIDENCE_A_TRUST = 0.05


def choose(
    candidates: Sequence[Candidate], terms: Sequence[Term] = (), forced: str | None = None
) -> list[Candidate]:
    """The distinct candidates, best first. The source that is `forced` wins wherever it has one."""

    def breaches(candidate: Candidate) -> int:
        return len(unused(terms, candidate.target))

    own, outside = from_memory(candidates), _by_source(candidates)
    judges = [name for name, some in outside.items() if name in some[0].scores]
    rankings = [
        ballot(candidates, name).result() if name in judges else some for name, some in outside.items()
    ]
    leaders = [*([] if judges else own[:1]), *(min(ranking, key=breaches) for ranking in rankings)]
    leaders.sort(key=lambda each: (each.source != forced, each.source != RAW, breaches(each), -_weight(each)))
    distinct: dict[str, Candidate] = {}
    for candidate in chain(leaders, *rankings, own):
        distinct.setdefault(candidate.target, candidate)
    return list(distinct.values())


def ballot(candidates: Sequence[Candidate], judge: str) -> Ballot:
    """A steered model's own candidates, and those of the memory that it has scored."""
    written = [each for each in candidates if each.source == judge]
    return Ballot([each for each in (*from_memory(candidates), *written) if judge in each.scores], judge)


def _by_source(candidates: Sequence[Candidate]) -> dict[str, list[Candidate]]:
    """The candidates of each engine and model."""
    found: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.source not in _FROM_MEMORY:
            found.setdefault(candidate.source, []).append(_less_doubts(candidate))
    return found


def from_memory(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that no engine or model made, best first."""
    own = (each for each in candidates if each.source in _FROM_MEMORY)
    return sorted(own, key=lambda each: _FROM_MEMORY.index(each.source))


def _less_doubts(candidate: Candidate) -> Candidate:
    """An engine's confidence is its mean. Doubts divide the odds, and so weigh less against a good engine."""
    kept = candidate.confidence / (1 + len(candidate.doubts))
    return replace(candidate, confidence=kept / (kept + 1 - candidate.confidence))


def _weight(candidate: Candidate) -> float:
    """Pieced phrases give way to any model that is not distrusted, and no repair to a poor engine."""
    if candidate.source == REPAIR:
        return max(candidate.confidence, _POOR)
    return (
        min(candidate.confidence, _NEUTRAL_CONFIDENCE)
        if candidate.source == PHRASES
        else candidate.confidence
    )


def best_so_far(candidates: Sequence[Candidate]) -> Candidate | None:
    return next(iter(choose(candidates)), None)


def doubted(batch: Batch, earlier: Shortlists, sure: float) -> list[int]:
    """The numbers of the queries that an engine or a model should be asked about."""

    def needs_help(best: Candidate | None) -> bool:
        if best and best.source == RAW:  # there they are only a fall-back
            return sure > 1
        return not best or best.source == PHRASES or best.confidence < sure

    return [n for n, some in enumerate(earlier) if batch.has_words(n) and needs_help(best_so_far(some))]


def model_confidence(trust: float) -> float:
    return min(_NEUTRAL_CONFIDENCE + _CONFIDENCE_A_TRUST * trust, 0.99)

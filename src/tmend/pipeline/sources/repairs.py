"""Matches patched with the memories' phrases, a glossary's terms and engines' fragments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Literal

from tmend.base.kernels import in_threads
from tmend.engines.protocol import Engine
from tmend.pipeline.batch import Batch
from tmend.pipeline.sources.protocol import Shortlists, Source
from tmend.repair.patches import Patches, find_patches
from tmend.repair.renderer import Renderer
from tmend.selection.adjusting import ranker_of
from tmend.selection.overruling import at_random, by_reference
from tmend.selection.ranker import Overrule, Ranker, rank
from tmend.text.proposals import Candidate

REPAIR = "repair"


@dataclass
class Repairs(Source):
    engines: Sequence[Engine] = ()
    """Those that are asked for fragments."""
    glossary: Engine | None = None
    selection: Literal["ranker", "oracle", "random"] = "ranker"
    wanted: int = 1
    """How many are sure to be drawn for each query. These are written out together, which is quicker."""
    name: str = REPAIR

    def offer(self, batch: Batch, earlier: Shortlists) -> list[Iterable[Candidate]]:
        rankers = [ranker_of(part.library.first) for part in batch.parts]

        def repair(number: int) -> list[Iterable[Candidate]]:
            patches = find_patches(batch.parts[number], self.engines, self.glossary)
            return best_first(rankers[number], patches, self.wanted, self._overrule(batch, number))

        return list(chain.from_iterable(in_threads(repair, range(len(batch.parts)))))

    def _overrule(self, batch: Batch, part: int) -> Overrule | None:
        if self.selection == "oracle":
            return partial(by_reference, batch.references[batch.spans[part]])
        return at_random if self.selection == "random" else None


def best_first(
    ranker: Ranker, patches: Patches, wanted: int = 1, overrule: Overrule | None = None
) -> list[Iterable[Candidate]]:
    """Each query's finalists. All but the first few are written out only if they are drawn."""
    hypotheses, pool, confidences = rank(ranker, patches, overrule)
    renderer = Renderer(patches, pool, hypotheses)
    groups = [range(*ends) for ends in pairwise(hypotheses.groups(len(patches.served)).tolist())]
    first = [number for group in groups for number in group[:wanted]]
    written = dict(zip(first, renderer.candidates(first), strict=True))

    def drawn(group: range) -> Iterator[Candidate]:
        for number in group:
            if candidate := written[number] if number in written else renderer.candidates([number])[0]:
                yield replace(candidate, confidence=float(confidences[number]))

    return list(map(drawn, groups))

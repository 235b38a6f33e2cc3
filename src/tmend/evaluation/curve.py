"""Quality against the size of the memory: Figure 1 of Bulté and Tezcan."""

from collections.abc import Callable, Sequence

from tmend.base.progress import log
from tmend.evaluation.figures import Figures
from tmend.evaluation.metrics import Scorer
from tmend.evaluation.savings import percent, savings
from tmend.evaluation.segments import with_matches
from tmend.evaluation.splits import subset, temporary_memory
from tmend.evaluation.systems import raw_run, repaired
from tmend.memory.memory import Memory
from tmend.pipeline.pipeline import Pipeline
from tmend.text.units import Unit

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)


def size_curve(
    test: Sequence[Unit], memories: Sequence[Memory], configure: Callable[[Sequence[Memory]], Pipeline]
) -> list[Figures]:
    """Raw matches and repair on nested random subsets, and on the whole.

    `configure` makes each pipeline afresh, so that an engine that learns from the memory shrinks with it.
    """
    points = []
    for share in SHARES:
        log.info("Learning from %g%% of the memory", 100 * share)
        with temporary_memory(memories[0], subset(memories, share)) as part:
            if len(part):
                points.append(_point(test, configure([part])))
    return [*points, _point(test, configure(memories))]


def _point(test: Sequence[Unit], pipeline: Pipeline) -> Figures:
    segments = with_matches(test, pipeline.memories)
    scorer = Scorer(pipeline.pair.target, only=("bleu", "wer"))
    scores = {}
    for name, run in ("match", raw_run(segments)), ("repair", repaired(pipeline).run(segments)):
        proposals = run.proposals
        counts = scorer.counts(proposals, [unit.target for unit in test])
        scores[name] = scorer.scores(counts) | savings(segments, proposals)._asdict()
    matched = percent(sum(segment.match is not None for segment in segments), len(segments))
    return {"units": sum(map(len, pipeline.memories)), "matched": matched, "systems": scores}

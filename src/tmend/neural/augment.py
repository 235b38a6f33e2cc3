"""Training data for neural fuzzy repair (Bulté and Tezcan 2019, sections 3.2 and 3.4)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from tmend.base import progress
from tmend.base.errors import TmendError
from tmend.memory.finding import texts_of
from tmend.memory.layers import oldest_first
from tmend.memory.memory import Memory, check_search
from tmend.neural.augment_output import Output, write_configuration
from tmend.neural.augment_overlap import most_covering, shared
from tmend.neural.augment_search import Searcher, Segments, on_this_machine
from tmend.neural.cluster import on_cluster
from tmend.neural.inputs import Recipe, build_input
from tmend.text.codes import display
from tmend.text.tokens import tokenize

_BATCH = 10_000
_COVERAGE_POOL = 10  # coverage chooses among so many more matches than it keeps


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    n_best: int = 1
    """With format 1, a training line for each of so many matches."""
    coverage: bool = False
    """Whether the matches after the best are chosen to cover the rest of the source."""

    def __post_init__(self) -> None:
        check_search((), self.matches, self.recipe.threshold)
        if self.n_best > 1 and self.recipe.format != 1:
            raise TmendError("--n-best writes one match a line, so it goes with --format 1")
        if self.coverage and self.matches < 2:
            raise TmendError("--coverage chooses the matches after the first: add --format 2, 3 or --n-best")

    @property
    def matches(self) -> int:
        return max(self.recipe.format, self.n_best)


class Corpus(NamedTuple):
    sources: Sequence[str]
    targets: Sequence[str] | None


class Written(NamedTuple):
    name: str
    segments: int
    matched: int
    lines: int


def augment(
    memory: Memory,
    folder: Path,
    plan: Plan,
    held_out: Mapping[str, Corpus],
    cluster: str | None = None,
    shards: int = 1,
) -> list[Written]:
    """Write `train.src` and `train.tgt` from the memory, and the like for `dev` and `test` in `held_out`."""
    folder.mkdir(parents=True, exist_ok=True)
    with memory.store.reading():
        augmenter = _Augmenter(memory, plan)
        search = augmenter.segments, plan.matches + plan.coverage * _COVERAGE_POOL, plan.recipe.threshold
        with on_cluster(*search, cluster, shards) if cluster else on_this_machine(*search) as searcher:
            corpora = {**held_out, "train": Corpus(augmenter.sources, augmenter.targets)}
            written = [augmenter.write(folder, name, corpus, searcher) for name, corpus in corpora.items()]
    write_configuration(folder, "dev" in held_out and held_out["dev"].targets is not None, plan.recipe.marks)
    return written


class _Augmenter:
    """Its rows are the memory's units, oldest first, so that the newer of two equal matches wins."""

    def __init__(self, memory: Memory, plan: Plan) -> None:
        self._memory, self._plan = memory, plan
        with progress.task("Reading the memory"):
            self._ids = oldest_first(memory.store).ids
            self.sources = list(chain(*texts_of(memory.store, "source", self._ids)))
            self.segments = Segments.of(self.sources, memory.pretokenized)
        if not self.sources:
            raise TmendError(f"{memory.path}: has no units to augment")

    @cached_property
    def targets(self) -> list[str]:
        """Read late, while the index is being built."""
        return list(chain(*texts_of(self._memory.store, "target", self._ids)))

    @cached_property
    def _target_lines(self) -> list[str]:
        return list(map(self._line, self.targets))

    def write(self, folder: Path, name: str, corpus: Corpus, searcher: Searcher) -> Written:
        training, total = name == "train", len(corpus.sources)
        segments = self.segments if training else Segments.of(corpus.sources, self._memory.pretokenized)
        targets = self._target_lines if training else list(map(self._line, corpus.targets or corpus.sources))
        job = ascii((self._memory.store.revision(), self._plan, training or corpus))
        sides = ("src",) if corpus.targets is None else ("src", "tgt")
        output = Output([folder / f"{name}.{side}" for side in sides], xxh3_64_hexdigest(job.encode()))
        if output.segments:
            progress.log.info("Resuming %s after %s segments", name, f"{output.segments:,}")
        starts = range(output.segments, total, _BATCH)
        batches = [segments.part(start, start + _BATCH) for start in starts]
        with progress.task(f"Augmenting {name}", total) as advance:
            advance(output.segments)
            for start, batch, rows in zip(starts, batches, searcher.rows(batches), strict=True):
                inputs, outputs = [], []
                for row, (matches, related) in enumerate(self._matches(batch, rows), start):
                    lines = self._inputs(name, self._line(corpus.sources[row]), matches, related)
                    inputs += lines
                    outputs += [targets[row]] * len(lines)
                output.append((inputs, outputs), len(rows), int((rows[:, 0] >= 0).sum()))
                advance(len(rows))
        output.finish()
        return Written(name, total, output.matched, output.lines)

    def _inputs(self, name: str, source: str, matches: list[str], related: list[set[int]]) -> list[str]:
        """One segment's lines. A test file keeps every segment, so that it lines up with its references."""
        recipe = self._plan.recipe
        if not matches:
            return [] if recipe.dedicated and name != "test" else [build_input(recipe, source)]
        lines = [build_input(recipe, source, matches, related=related)]
        if name != "train":
            return lines
        for rank in range(1, min(self._plan.n_best, len(matches))):
            lines.append(build_input(recipe, source, matches[rank:], related=related[rank:]))
        return lines if recipe.dedicated else [build_input(recipe, source), *lines]

    def _matches(self, batch: Segments, rows: np.ndarray) -> Iterator[tuple[list[str], list[set[int]]]]:
        """For each segment its matches' targets and, for marks, the related offsets in each."""
        chosen = [best if best[-1] >= 0 else best[: best.index(-1)] for best in rows.tolist()]
        if self._plan.coverage:
            for at, best in enumerate(chosen):
                pool = {row: self.segments.words(row) for row in best}
                chosen[at] = most_covering(batch.words(at), pool, self._plan.matches)
        links = self._links(sorted(set(chain(*chosen)))) if self._plan.recipe.marks else {}
        for at, best in enumerate(chosen):
            related = []
            for row in best if links else ():
                matched = set(shared(batch.words(at), self.segments.words(row)).values())
                related.append({offset for token, offset in links[row] if token in matched})
            yield [self._target_lines[row] for row in best], related

    def _links(self, rows: list[int]) -> dict[int, list[tuple[int, int]]]:
        """Each unit's word links, as a source token and an offset inside a word of the target's line."""
        targets = [self.targets[row] for row in rows]
        tokens = tokenize(targets, self._memory.pretokenized)
        links = {}
        for at, pairs in enumerate(self._memory.align([self.sources[row] for row in rows], targets)):
            ends = tokens.ends[tokens.bounds[at] : tokens.bounds[at + 1]].tolist()
            if targets[at] != self._target_lines[rows[at]]:
                ends = [len(self._line(targets[at][:end])) for end in ends]
            links[rows[at]] = [(source, ends[target] - 1) for source, target in pairs]
        return links

    def _line(self, segment: str) -> str:
        """Marked words must also be parted by single spaces, which is how toolkits read features."""
        text = display(segment).replace("\t", " ")
        return " ".join(text.split() if self._plan.recipe.marks else text.splitlines())

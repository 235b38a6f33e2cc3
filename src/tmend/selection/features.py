"""Everything that the ranker knows of operators and hypotheses.

A feature is a keyword of a `Features.of(...)` below, or a field of a kernel's record. Nothing else names it.
"""

from functools import cached_property

import numpy as np

from tmend.base.ragged import bounds_of, owners_of
from tmend.lexicon.ordering import habits
from tmend.lexicon.polarity import is_reversed, negations, negative_words
from tmend.lexicon.text import Text
from tmend.repair.combining import Combinations
from tmend.repair.hypotheses import Hypotheses, patched
from tmend.repair.patches import Patches
from tmend.repair.seams import CHANGES
from tmend.selection.adequacy import adequacy
from tmend.selection.circumstances import circumstances
from tmend.selection.columns import Features
from tmend.selection.faithfulness import faithfulness
from tmend.selection.fluency import Neighbours, fluency
from tmend.selection.grammar import grammar
from tmend.selection.spots import Origins
from tmend.selection.surface import surface

_SHARPNESS = 8  # how quickly a match's say in `not_in_matches` falls as it scores behind the best
_NO_OPERATOR = 3  # the least gain and support of a hypothesis that has no operator


class Describer:
    """Gives the features of one batch."""

    def __init__(self, patches: Patches) -> None:
        self.patches, self._found = patches, patches.found
        owners, scores = self._found.matches["query"], self._found.matches["masked_score"]
        best = np.zeros(len(self._found.bounds))
        np.maximum.at(best, owners, scores)
        self._behind = best[owners] - scores
        weights = np.exp(-_SHARPNESS * self._behind)
        self._neighbours = Neighbours(
            patches.filled, self._found.bounds, weights / np.bincount(owners, weights)[owners]
        )

    @cached_property
    def _habits(self) -> np.ndarray:
        return habits(self._found.library.counts, self._found.queries)

    @cached_property
    def of_matches(self) -> Features:
        matches, mismatches = self._found.matches, self.patches.mismatches

        def total(side: str) -> np.ndarray:
            return np.bincount(
                mismatches["match"], mismatches[f"{side}_end"] - mismatches[f"{side}_start"], len(matches)
            )

        found = Features.of(
            score=matches["score"],
            masked_score=matches["masked_score"],
            behind=self._behind,
            first=np.arange(len(matches)) == self._found.bounds[matches["query"]],
            age=matches["age"],
            mismatches=np.diff(self.patches.mismatch_bounds),
            old_tokens=total("old"),
            new_tokens=total("new"),
            query_length=np.diff(self._found.queries.bounds)[matches["query"]],
        )
        return Features.side_by_side(found, Features.of_records(self.patches.differences))

    def of_texts(self, hypotheses: Hypotheses, pool: np.ndarray) -> Features:
        """What can be said of any translation without a reference. They must be in order of query."""
        patches, queries, counts = self.patches, self._found.queries, self._found.library.counts
        tokens = pool["token"].copy()
        texts = Text(tokens[hypotheses.rows], hypotheses.bounds)
        groups = hypotheses.groups(len(self._found.passages))
        accounts = adequacy(texts, groups, counts, queries, patches.options, pool)
        origins = Origins(
            hypotheses.rows,
            hypotheses.queries,
            hypotheses.matches,
            pool,
            patches.fates,
            patches.differences,
        )
        parts = (
            fluency(texts, groups, counts, queries, self._neighbours, patches.options, tokens),
            accounts.features,
            faithfulness(texts, origins, queries, accounts),
            grammar(texts, origins, queries, counts, self._habits),
            surface(texts, hypotheses.rows, hypotheses.queries, queries, patches.asked.offers, pool),
        )
        return Features.side_by_side(
            *map(Features.of_records, parts), Features.of(reversed=self._reversed(hypotheses, texts))
        )

    def _reversed(self, hypotheses: Hypotheses, texts: Text) -> np.ndarray:
        """Whether each has another polarity than its query. With NO_MATCH, the match's counts are 0."""
        counts, found = self._found.library.counts, np.zeros(len(hypotheses), np.bool_)
        ours = negations(self._found.queries)[hypotheses.queries]
        old_ours = np.append(negations(self.patches.pairs.source), 0)[hypotheses.matches]
        negated = np.flatnonzero(ours + old_ours)
        theirs = negative_words(counts, texts.select(negated))
        old_theirs = np.append(negative_words(counts, self.patches.filled), 0)[hypotheses.matches[negated]]
        found[negated] = is_reversed(ours[negated], theirs, old_ours[negated], old_theirs)
        return found

    @cached_property
    def singles(self) -> tuple[Hypotheses, np.ndarray, np.ndarray]:
        """Each match alone and with each one operator; then, by operator, its place there and its match's."""
        edited, matches = self.patches.operator_gaps["match"], np.arange(len(self._found.matches))
        alone, places = np.searchsorted(edited, matches) + matches, np.arange(len(edited)) + edited + 1
        owners, sizes = np.zeros((2, len(alone) + len(places)), np.int64)
        owners[alone], owners[places], sizes[places] = matches, edited, 1
        hypotheses = patched(self.patches, Combinations(owners, np.arange(len(edited)), bounds_of(sizes)))
        return hypotheses, places, alone[edited]

    def of_evidence(self) -> Features:
        """What can be said of an operator without reading what it makes of its match."""
        patches = self.patches
        return Features.side_by_side(
            Features.of_records(patches.operators.evidence),
            Features.of_records(
                circumstances(patches.pairs, patches.filled, patches.pool, patches.gaps, patches.operators)
            ),
            self.of_matches.rows(patches.operator_gaps["match"]),
        )

    def of_operators(self) -> Features:
        """An operator's text features are what it changes in its match's."""
        singles, places, alone = self.singles
        texts = self.of_texts(singles, self.patches.pool)
        before = texts.rows(alone)
        return Features.side_by_side(
            self.of_evidence(),
            texts.rows(places).less(before),
            Features.of(stale_before=before["stale"], uncovered_before=before["uncovered"]),
        )

    def of_combinations(self, combinations: Combinations, gains: np.ndarray) -> Features:
        """How each patched hypothesis was made. `gains` has what each operator is expected to save."""
        used, matches, owners = combinations.operators, combinations.matches, owners_of(combinations.bounds)
        gaps, evidence = self.patches.operator_gaps.take(used), self.patches.operators.evidence.take(used)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(owners, values, len(matches))

        def least(values: np.ndarray) -> np.ndarray:
            found = np.full(len(matches), _NO_OPERATOR, np.float32)
            np.minimum.at(found, owners, values)
            return found

        making = Features.of(
            gain=total(gains[used]),
            operators=np.diff(combinations.bounds),
            least_gain=least(gains[used]),
            mismatches_left=self.of_matches["mismatches"][matches] - total(gaps["last"] - gaps["first"] + 1),
            support=total(evidence["support"]),
            least_support=least(evidence["support"]),
            offered=total(evidence["offered"]),
            whole=0,
            decoded=0,
        )
        return Features.side_by_side(self.of_matches.rows(matches), making)

    def of_decoded(self, hypotheses: Hypotheses, behind: np.ndarray) -> Features:
        """How each hypothesis from phrases alone was made. Its other features of making are 0."""
        return Features.of(
            query_length=np.diff(self._found.queries.bounds)[hypotheses.queries], whole=1, decoded=behind
        )

    def of_finish(self, queries: np.ndarray, ways: np.ndarray, changes: np.ndarray | None = None) -> Features:
        """`ways` counts the makings of the same words. `changes` is what was last done at a seam."""
        at_seam = {
            f"seam_{name}": 0 if changes is None else changes == number for number, name in enumerate(CHANGES)
        }
        differences, fewest = self.patches.differences, np.diff(self._found.queries.bounds).astype(np.float32)
        np.minimum.at(
            fewest,
            self._found.matches["query"],
            np.maximum(differences["new_meaningful"], differences["gone_meaningful"]),
        )
        return Features.of(
            ways=ways, fewest_changes=fewest[queries], units=self._found.library.magnitude, **at_seam
        )

"""What an operator takes out and puts in, whatever the evidence for it."""

import numpy as np

from tmend.base.kernels import kernel
from tmend.base.records import record
from tmend.lexicon.counts import Bitext
from tmend.lexicon.links import pair_at
from tmend.lexicon.text import Text, ending, literal, segment, stem
from tmend.repair.operators import Operators
from tmend.repair.places import is_stranger

CIRCUMSTANCES = record(
    old_words=np.float32,  # of the gap, in the match's source
    new_words=np.float32,  # and in the query
    old_copied=np.float32,  # old words that stand untranslated in the target
    old_unlinked=np.float32,
    removed=np.float32,  # target tokens
    added=np.float32,
    removed_unlinked=np.float32,
    removed_unchanged=np.float32,  # they translate something outside the gap
    same_stems=np.float32,  # among the removed and the added, as when only an ending changes
    same_endings=np.float32,
    at_start=np.float32,
    at_end=np.float32,
    more_mismatches=np.float32,
)


@kernel
def circumstances(
    pairs: Bitext, filled: Text, pool: np.ndarray, gaps: np.ndarray, operators: Operators
) -> np.ndarray:
    features = np.zeros(len(operators.edits), CIRCUMSTANCES)
    for n in range(len(features)):
        out, edit, gap = features[n], operators.edits[n], gaps[operators.edits[n].gap]
        pair, target = pair_at(pairs, gap.match), segment(filled, gap.match)
        out.old_words, out.new_words = gap.old_end - gap.old_start, gap.new_end - gap.new_start
        out.removed, out.added = edit.high - edit.low, edit.end - edit.start
        out.at_start, out.at_end = gap.old_start == 0, gap.old_end == len(pair.source)
        out.more_mismatches = gap.last - gap.first
        for i in range(gap.old_start, gap.old_end):
            linked = pair.forth[i, 0] >= 0
            out.old_unlinked += not linked
            out.old_copied += linked and literal(target[pair.forth[i, 0]]) == literal(pair.source[i])
        for j in range(edit.low, edit.high):
            out.removed_unlinked += pair.back[j, 0] < 0
            out.removed_unchanged += is_stranger(pair, j, gap.old_start, gap.old_end)
            for at in range(edit.start, edit.end):
                token = pool[operators.rows[at]].token
                out.same_stems += stem(token) == stem(target[j])
                out.same_endings += ending(token) == ending(target[j])
    return features

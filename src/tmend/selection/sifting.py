"""Dropping the operators that have little chance, before their costly features are worked out."""

from dataclasses import replace

import numpy as np

from tmend.base.ragged import ranks_by
from tmend.repair.patches import Patches
from tmend.selection.features import Describer
from tmend.selection.network import Network

_KEPT_A_GAP = 7  # of some fifteen: with fewer, repair is quicker and misses the best one more often


def sifted(sieve: Network, patches: Patches) -> Patches:
    """The sieve guesses an operator's merit from the evidence for it alone.

    One that comes from a glossary or an engine always stays. So does the best that leaves the new words
    untranslated, which may be the only faithful one.
    """
    edits, evidence, _ = operators = patches.operators
    merits, copies = sieve(Describer(patches).of_evidence()), evidence["untranslated"] > 0
    best_copy = copies & (ranks_by(np.where(copies, merits, -np.inf), edits["gap"]) == 0)
    kept = np.flatnonzero(
        (ranks_by(merits, edits["gap"]) < _KEPT_A_GAP) | best_copy | (evidence["offered"] > 0)
    )
    return replace(
        patches, operators=operators._replace(edits=edits.take(kept), evidence=evidence.take(kept))
    )

"""The guard against over-correction: how sure a post-editor must be before it replaces a draft."""

import sys
from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import TER

from tmend.base.progress import log
from tmend.neural.examples import Example
from tmend.neural.model import Model

NEVER = sys.float_info.max


def tune_margin(model: Model, validation: Sequence[Example]) -> float:
    requests = [example.request for example in validation]
    outputs, ter = model.propose(requests), TER()
    gains, saved = [], []
    for (request, target), output, gain in zip(
        validation, outputs, model.gains(requests, outputs), strict=True
    ):
        if gain > 0:
            before, after = (
                ter.sentence_score(text or "", [target]).num_edits for text in (request.draft, output)
            )
            gains.append(gain)
            saved.append(before - after)
    margin = safest_margin(gains, saved)
    taken = [edits for gain, edits in zip(gains, saved, strict=True) if gain > margin]
    log.info(
        "Post-editing changes %d of %d held-out drafts and saves %d edits",
        len(taken),
        len(outputs),
        sum(taken),
    )
    return margin


def safest_margin(gains: Sequence[float], saved: Sequence[float]) -> float:
    """The margin that saves the most edits, less two standard errors. NEVER if that is none."""
    order = np.argsort(gains)[::-1]
    edits = np.array(saved, float)[order]
    assured = np.concatenate([[0], edits.cumsum() - 2 * np.sqrt((edits**2).cumsum())])
    taken = int(assured.argmax())
    return float(np.append(np.array(gains)[order], 0)[taken]) if taken else NEVER

"""Beam search over the recurrent network."""

import math
from collections.abc import Sequence

import torch

from tmend.base import progress
from tmend.engines.local import Pieces, batches
from tmend.engines.subwords import END, UNKNOWN
from tmend.neural.network import Batch
from tmend.neural.recurrent import Carry, Recurrent, Source


class BeamDecoder:
    """What `engines.local.Decoder` is to a CTranslate2 model."""

    def __init__(self, network: Recurrent, beam: int) -> None:
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._subwords, self._beam = network.subwords, beam
        self._ids = network.subwords.numbers

    @torch.no_grad()
    def translate(self, inputs: Sequence[Pieces], caps: Sequence[int]) -> list[Pieces | None]:
        outputs: list[Pieces | None] = [None] * len(inputs)
        with progress.task("Running the model", len(inputs)) as advance:
            for batch in batches(inputs):
                found = self._search([self._ids(inputs[n]) for n in batch], max(caps[n] for n in batch))
                for number, ids in zip(batch, found, strict=True):
                    if ids is not None and len(ids) < caps[number]:
                        outputs[number] = [self._subwords.pieces[each] for each in ids]
                advance(len(batch))
        return outputs

    @torch.no_grad()
    def score(self, inputs: Sequence[Pieces], targets: Sequence[Pieces]) -> list[float]:
        scores: dict[int, float] = {}
        for batch in batches(inputs):
            rows = Batch(
                [self._ids(inputs[n]) for n in batch], [self._ids([*targets[n], END]) for n in batch]
            )
            scores.update(zip(batch, (-self._network.losses(rows)).tolist(), strict=True))
        return [scores[number] for number in range(len(inputs))]

    def _search(self, inputs: list[list[int]], cap: int) -> list[list[int] | None]:
        """For each input, the ended hypothesis with the best log-probability a piece."""
        network, beam, end = self._network, self._beam, self._subwords.ids[END]
        sources, carry = network.start(inputs)
        every = torch.arange(len(inputs), device=network.bias.device)
        rows = every.repeat_interleave(beam)
        sources = [Source(*(tensor[rows] for tensor in source)) for source in sources]
        totals = network.bias.new_full((len(inputs), beam), -math.inf)
        totals[:, 0] = 0.0
        written = rows.new_full((len(rows), 1), end)  # [inputs * beam, steps]; the end also starts
        ended = torch.zeros_like(rows, dtype=torch.bool)
        for _ in range(cap):
            layers = [tuple(tensor[rows] for tensor in layer) for layer in carry.layers]
            carry = Carry(layers, carry.attended[rows], carry.kept[rows])
            carry = network.step(network.embed(written[:, -1]), sources, carry)
            scores = network.logits(carry.attended).log_softmax(1)  # [inputs * beam, vocabulary]
            scores[:, self._subwords.ids[UNKNOWN]] = -math.inf
            scores[ended] = -math.inf  # an ended hypothesis keeps its place, and only repeats its end
            scores[ended, end] = 0.0
            totals, chosen = (totals.view(-1, 1) + scores).view(len(inputs), -1).topk(beam)
            rows = (every[:, None] * beam + chosen // scores.shape[1]).flatten()
            written = torch.cat([written[rows], (chosen % scores.shape[1]).view(-1, 1)], 1)
            ended = written[:, -1] == end
            if ended.all():
                break
        means = (totals.flatten() / ((written != end).sum(1) + 1)).masked_fill(~ended, -math.inf)
        best = written[every * beam + means.view(-1, beam).argmax(1), 1:].tolist()
        return [ids[: ids.index(end)] if end in ids else None for ids in best]

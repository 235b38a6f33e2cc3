"""A Marian or T5 model made ready to fine-tune in little time."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from tmend.engines import hub
from tmend.engines.subwords import END, UNKNOWN
from tmend.neural.inputs import BREAK
from tmend.neural.network import PADDING, Batch, Network, pad
from tmend.text.languages import Pair

RELATIVE_RATE = 2.5e-3
"""The peak learning rate of a tensor, over the root mean square of its weights.

T5's tensors differ in scale a thousandfold, so that no one rate suits them all.
"""
_UNSEEN_SHARE = 0.005
_FROZEN = re.compile(r"encoder\..*(DenseReluDense|\.fc[12]\.)|embed_positions")
"""The encoder's feed-forward layers, and Marian's positions, which Transformers does not save."""


class Pretrained(Network):
    """The input embeddings stay as they are. The output layer is a copy of its own, cut by `restrict`."""

    pretrained = True

    def __init__(self, folder: Path, pair: Pair, characters: Iterable[str]) -> None:
        """Load a model, and add the break and those of the characters that it lacks to its vocabulary."""
        super().__init__()
        self.model, self.subwords = hub.load(folder, pair)
        self._extend([BREAK, *self.subwords.stand_ins(characters)])
        # A frozen matrix costs two thirds of a learned one, and a frozen bottom layer one third.
        encoder = self.model.get_encoder()
        layers = encoder.block if hasattr(encoder, "block") else encoder.layers
        layers[: len(layers) // 3].requires_grad_(False)
        for name, parameter in self.model.named_parameters():
            if _FROZEN.search(name):
                parameter.requires_grad_(False)
        self._keep(range(len(self.subwords.pieces)))

    def restrict(self, counts: Counter[int], needed: Iterable[int]) -> None:
        """Cut the output layer to the pieces counted in the memory's targets, unless it is too small to tell.

        The share of pieces seen once estimates how often new text needs one never seen (Good-Turing).
        """
        if sum(count == 1 for count in counts.values()) <= _UNSEEN_SHARE * counts.total():
            self._keep([*counts, *needed])

    def forward(self, batch: Batch) -> Tensor:
        config, device = self.model.config, self.output.device
        # In 16 bits, oneDNN keeps a kernel for every shape that it meets.
        multiple = 8 if torch.is_autocast_enabled(device.type) else 1
        inputs, targets = pad(batch.inputs, device, multiple), pad(batch.targets, device, multiple)
        present, wanted = inputs != PADDING, targets != PADDING
        previous = nn.functional.pad(targets[:, :-1], (1, 0), value=config.decoder_start_token_id)
        encoded = self.model.get_encoder()(input_ids=inputs.clamp(min=0), attention_mask=present)[0]
        states = self.model.get_decoder()(
            input_ids=previous.clamp(min=0),
            encoder_hidden_states=encoded,
            encoder_attention_mask=present,
            use_cache=False,
        )[0][wanted]  # [pieces, width]
        if getattr(config, "scale_decoder_outputs", False):
            states = states * config.d_model**-0.5
        bias = getattr(self.model, "final_logits_bias", None)
        logits = nn.functional.linear(states, self.output, None if bias is None else bias[0, self.kept])
        return nn.functional.cross_entropy(
            logits, torch.searchsorted(self.kept, targets[wanted]), reduction="sum"
        )

    def optimizer(self) -> torch.optim.Optimizer:
        groups = []
        for weights in filter(lambda each: each.requires_grad, self.parameters()):
            scale = max(weights.detach().square().mean().item() ** 0.5, 0.02)
            # With its usual epsilon, Adam would push down every piece that a batch lacks at full speed.
            epsilon = 2e-5 / scale if weights is self.output else 1e-8
            groups.append({"params": [weights], "lr": RELATIVE_RATE * scale, "eps": epsilon})
        return torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def export(self, folder: Path) -> None:
        self.cpu()
        self.model.lm_head.weight.data[self.kept] = self.output.data
        self.model.save_pretrained(folder)
        self.subwords.save(folder)
        hub.convert(self.model, self.subwords, folder / hub.EXPORT)
        if len(self.kept) < len(self.subwords.pieces):
            # Decoding may write the pieces that were kept, and copy any piece of its input.
            pieces = self.subwords.pieces
            lines = ["\t" + " ".join(pieces[number] for number in self.kept.tolist())]
            lines += [f"{piece}\t{piece}" for piece in pieces[:-1]]
            (folder / hub.EXPORT / "vmap.txt").write_text("\n".join(lines) + "\n", "utf-8", newline="\n")

    def _keep(self, ids: Iterable[int]) -> None:
        kept = torch.tensor(sorted({*ids, self.subwords.ids[UNKNOWN]}))
        self.register_buffer("kept", kept, persistent=False)
        self.output = nn.Parameter(self.model.lm_head.weight[kept].clone())

    def _extend(self, pieces: list[str]) -> None:
        """New pieces go before the last, which in Marian must stay the padding."""
        model, subwords, config = self.model, self.subwords, self.model.config
        new = [piece for piece in pieces if piece not in subwords.ids]
        old, last = subwords.pieces, len(subwords.pieces) - 1
        # A new piece starts as the one that the model has used in its place, told apart by a second.
        first = [*range(last), *(subwords.ids[END if piece == BREAK else UNKNOWN] for piece in new), last]
        second = [self._lookalike(piece) for piece in new]

        def grown(weights: Tensor) -> nn.Parameter:
            rows = weights.detach()[first]
            rows[last:-1] += 0.5 * weights.detach()[second]
            return nn.Parameter(rows, requires_grad=False)

        embeddings = nn.Embedding.from_pretrained(grown(model.get_input_embeddings().weight))
        model.lm_head.weight = grown(model.lm_head.weight)
        model.set_input_embeddings(embeddings)
        if hasattr(model, "final_logits_bias"):
            model.final_logits_bias = model.final_logits_bias[:, first]
            config.decoder_vocab_size = len(first)
        subwords.arrange([*old[:last], *new, old[last]])
        config.vocab_size = len(first)
        for name in ("pad_token_id", "decoder_start_token_id"):
            setattr(config, name, subwords.ids[old[getattr(config, name)]])

    def _lookalike(self, piece: str) -> int:
        """The id of a piece such as `A` for `À`, or else of any piece that few other characters get."""
        character = chr(ord(piece[0]) % 0x10000)
        plain = unicodedata.normalize("NFKD", character)[0].replace(" ", "▁")
        return self.subwords.ids.get(plain, ord(character) * 7919 % len(self.subwords.pieces))

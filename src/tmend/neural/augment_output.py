"""What `augment` leaves on disk: line-aligned files that outlive a kill, and an OpenNMT-py configuration."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from tmend.base.files import atomic_write

# Section 3.3 of Bulté and Tezcan (2019). What they left at its default of the time is spelled out.
_OPENNMT = """\
# From this folder:
#   onmt_build_vocab -config opennmt.yaml -n_sample -1
#   onmt_train -config opennmt.yaml -gpu_ranks 0
save_data: run/data
save_model: run/model
src_vocab: run/vocabulary.src
tgt_vocab: run/vocabulary.tgt
src_vocab_size: 100000
tgt_vocab_size: 50000
src_seq_length: 300
tgt_seq_length: 100
encoder_type: brnn
decoder_type: rnn
rnn_type: LSTM
layers: 2
hidden_size: 750
word_vec_size: 500
global_attention: general
dropout: [0.3]
optim: sgd
learning_rate: 1.0
learning_rate_decay: 0.8
batch_size: 64
train_steps: 200000
data:
  corpus_1: {path_src: train.src, path_tgt: train.tgt}
"""
_VALIDATION = "  valid: {path_src: dev.src, path_tgt: dev.tgt}\n"
# Left to itself, OpenNMT-py takes two spaces for an empty word, and then cannot read its own vocabulary.
_WORDS = """\
transforms: [onmt_tokenize, filtertoolong]
src_onmttok_kwargs: "{'mode': 'space'}"
tgt_onmttok_kwargs: "{'mode': 'space'}"
"""
_MARKED_WORDS = """\
transforms: [inferfeats, filtertoolong]
n_src_feats: 1
src_feats_defaults: S
feat_merge: sum
"""


def write_configuration(folder: Path, validation: bool, marks: bool) -> None:
    with atomic_write(folder / "opennmt.yaml") as file:
        file.write((_OPENNMT + _VALIDATION * validation + (_MARKED_WORDS if marks else _WORDS)).encode())


class Output:
    """Files that grow in step, and get their names only once they are whole.

    A note beside them says how far they got. A run with the same `job` goes on from there.
    """

    def __init__(self, paths: Sequence[Path], job: str) -> None:
        self._paths, self._job = paths, job
        self._drafts = [path.with_name(f"{path.name}.part") for path in paths]
        self._note = paths[0].with_suffix(".progress")
        self.segments = self.matched = self.lines = 0
        self._sizes = [0] * len(paths)
        with suppress(FileNotFoundError, ValueError):
            noted, sizes, segments, matched, lines = orjson.loads(self._note.read_bytes())
            if noted == job and all(
                draft.stat().st_size >= size for draft, size in zip(self._drafts, sizes, strict=True)
            ):
                self._sizes, self.segments, self.matched, self.lines = sizes, segments, matched, lines
        self._write_note()  # another job's note must not outlive its drafts
        for draft, size in zip(self._drafts, self._sizes, strict=True):
            with draft.open("ab") as file:
                file.truncate(size)

    def append(self, columns: Sequence[Sequence[str]], segments: int, matched: int) -> None:
        """Add to each file the lines that so many segments gave."""
        for side, draft in enumerate(self._drafts):
            with draft.open("ab") as file:
                file.write(b"\n".join([*map(str.encode, columns[side]), b""]))
                self._sizes[side] = file.tell()
        self.segments += segments
        self.matched += matched
        self.lines += len(columns[0])
        self._write_note()

    def finish(self) -> None:
        for draft, path in zip(self._drafts, self._paths, strict=True):
            draft.replace(path)
        self._note.unlink()

    def _write_note(self) -> None:
        # With no fsync, which would wait for the drafts too. A torn note only costs a fresh start.
        draft = self._note.with_suffix(".progress.part")
        draft.write_bytes(orjson.dumps([self._job, self._sizes, self.segments, self.matched, self.lines]))
        draft.replace(self._note)

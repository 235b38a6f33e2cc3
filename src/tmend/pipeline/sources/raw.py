"""The best match as it is, which is all that other tools offer."""

from tmend.pipeline.batch import Batch
from tmend.pipeline.sources.protocol import Shortlists, Source
from tmend.text.proposals import Candidate, Piece

RAW = "raw match"


class RawMatch(Source):
    name = RAW

    def offer(self, batch: Batch, earlier: Shortlists) -> list[list[Candidate]]:
        return [
            [Candidate((Piece(match.target, "kept"),), "match", match, match.score) for match in matches[:1]]
            for matches in batch.matches
        ]

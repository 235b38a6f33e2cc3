"""The note that tmend leaves beside a draft, for the reviewer and for its own next run.

    tmend: repair, 83% match, confidence 0.74. “Client” is not translated. [4f1c09ab73d2]

The seal at the end has checksums of the source, the draft, and the two sides of the match. They show whether
the note is still about this source, a person has edited the draft, or the match has been corrected.
"""

import re
from typing import NamedTuple, get_args
from zlib import crc32

from tmend.text import codes
from tmend.text.bands import percent
from tmend.text.proposals import Origin, Proposal
from tmend.text.units import Match

MARK = re.compile(
    rf"tmend: (?P<origin>{'|'.join(get_args(Origin))})(?:, (?P<percent>\d+)% match)?"
    r"(?:, confidence (?P<confidence>[01]\.\d\d))?(?:\. (?P<doubts>.*?))?(?: \[(?P<seal>[0-9a-f]{12})\])?$"
)
_SOURCE, _DRAFT, _MATCH_SOURCE, _MATCH_TARGET = slice(0, 4), slice(4, 8), slice(8, 10), slice(10, 12)
_UNPRINTABLE = re.compile("[\0-\x1f\x7f\x85\u2028\u2029\ufffe\uffff]+")


class Note(NamedTuple):
    origin: str
    percent: int
    confidence: float | None
    doubts: str
    seal: str | None
    """None in the notes of tmend 0.2.0."""

    @property
    def is_settled(self) -> bool:
        """Whether it notes an undoubted exact match, which awaits review only along with its neighbours."""
        return self.origin == "exact" and self.confidence == 1 and not self.doubts

    def is_about(self, source: str) -> bool:
        return not self.seal or self.seal[_SOURCE] == _checksum(source)

    def vouches_for(self, target: str) -> bool:
        """Whether this is the draft as tmend wrote it."""
        return not self.seal or self.seal[_DRAFT] == _checksum(target)

    def was_corrected(self, match: Match | None) -> bool:
        """Whether this is the match that the draft was made from, with another translation."""
        if not (self.seal and match):
            return False
        source, target = _match_checksums(match)
        return self.seal[_MATCH_SOURCE] == source and self.seal[_MATCH_TARGET] != target


def mark(proposal: Proposal, written: str) -> str:
    """The note for a proposal, on one line, sealed with the draft as it will be read back."""
    facts = [f"tmend: {proposal.origin}"]
    if proposal.score:
        facts.append(f"{percent(proposal.score)}% match")
    if proposal.confidence is not None:
        facts.append(f"confidence {proposal.confidence:.2f}")
    doubts = " ".join(dict.fromkeys(codes.display(doubt.text) for doubt in proposal.doubts))
    text = _UNPRINTABLE.sub(" ", ", ".join(facts) + (f". {doubts}" if doubts else ""))
    seal = _checksum(proposal.source), _checksum(written), *_match_checksums(proposal.match)
    return f"{text} [{''.join(seal)}]"


def read_note(text: str) -> Note | None:
    """What a note of tmend's says, or None for any other text."""
    found = MARK.match(text.strip())
    if not found:
        return None
    confidence = float(found["confidence"]) if found["confidence"] else None
    return Note(found["origin"], int(found["percent"] or 0), confidence, found["doubts"] or "", found["seal"])


def _match_checksums(match: Match | None) -> tuple[str, str]:
    return (_checksum(match.source)[:2], _checksum(match.target)[:2]) if match else ("00", "00")


def _checksum(segment: str) -> str:
    """Editors spell codes and white space in their own ways, so neither counts."""
    return f"{crc32(' '.join(codes.plain(segment).split()).encode(errors='replace')) & 0xFFFF:04x}"

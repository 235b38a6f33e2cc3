"""Blatant errors: a word that is new in the source was left out of the proposal, or left untranslated."""

from tmend.evaluation.segments import Segment
from tmend.evaluation.words import words
from tmend.text.proposals import Proposal
from tmend.text.units import Match

MIN_LETTERS = 3

_ARTICLES = "the"
_PRONOUNS = """
    you your yours yourself she her hers him his its itself our ours they them their theirs themselves
    this that these those who whom whose which what
"""
_PREPOSITIONS = """
    about above across after against along among around before behind below between beyond during for from
    inside into off onto out outside over per since through towards under until upon via with within without
"""
_AUXILIARIES = (
    "are was were been being has have had does did can could may might must shall should will would"
)
FUNCTION_WORDS = frozenset(f"{_ARTICLES} {_PRONOUNS} {_PREPOSITIONS} {_AUXILIARIES}".split())
"""English words that a translation often has no word for. In other source languages every word counts."""


def new_words(source: str, match: Match) -> set[str]:
    """The content words of a source that its match's source lacks, case-folded."""
    new = _folded(source) - _folded(match.source) - FUNCTION_WORDS
    return {word for word in new if word.isalpha() and len(word) >= MIN_LETTERS}


def is_blatant(segment: Segment, proposal: Proposal) -> bool:
    """Whether the source has a new word, and the proposal plainly does not translate it.

    Either the proposal adds no word to the match's target though the reference does, or the new word
    stands untranslated in the proposal and not in the reference. The match is the one that the proposal was
    made from, or else the raw match.
    """
    match = proposal.match or segment.match
    if match is None or proposal.target is None or not (new := new_words(segment.query.source, match)):
        return False
    old, proposed, wanted = map(_folded, (match.target, proposal.target, segment.reference))
    left_out = proposed <= old and not wanted <= old
    return left_out or bool(new & proposed - wanted)


def _folded(text: str) -> set[str]:
    return {word.casefold() for word in words(text) if word[0].isalnum()}

"""Translations of fragments that come from outside the memory: from a glossary or an engine."""

from typing import NamedTuple

import numpy as np

from tmend.base.hashing import Table, chain, make_table
from tmend.base.kernels import tight
from tmend.lexicon.text import Text, literal, segment, stem

NO_OFFER = 0


class Offers(NamedTuple):
    """Offers are numbered from 1. Offer n is segment n of `targets`."""

    numbers: Table  # by `fragment_key`
    targets: Text
    terms: np.ndarray  # for each token of the queries, the glossary's offer for the term that it is in


def no_offers(queries: Text) -> Offers:
    nothing = np.zeros(0, np.int64)
    numbers = make_table(nothing.view(np.uint64), nothing)
    return Offers(numbers, Text(nothing, np.zeros(2, np.int64)), np.full(len(queries.tokens), NO_OFFER))


@tight
def fragment_key(tokens: np.ndarray, maker: int) -> np.uint64:
    key = np.uint64(maker)
    for token in tokens:
        key = chain(key, np.uint64(literal(token)))
    return key


@tight
def lacks_term(offers: Offers, number: int, tokens: np.ndarray) -> bool:
    """Whether tokens lack a term's translation. Stems are compared, so the term may be inflected."""
    for wanted in segment(offers.targets, number):
        at = 0
        while at < len(tokens) and stem(tokens[at]) != stem(wanted):
            at += 1
        if at == len(tokens):
            return True
    return False

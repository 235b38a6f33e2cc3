"""The pool: every target token that a batch of queries may use, each knowing where it was seen.

A translation is a list of rows of the pool. The pool begins with the queries' own tokens, so row n is
token n of the batch, copied untranslated.
"""

import numpy as np

from tmend.base.kernels import tight
from tmend.base.ragged import owners_of, ranks_within
from tmend.base.records import record, records
from tmend.lexicon.text import Text

KEPT, STALE, SOURCE, MEMORY, MT, GLOSSARY = range(6)
"""Who made a token. KEPT and STALE are from a match's target, but a STALE token translates something that
the query lacks. SOURCE is copied from the query. The rest translate a phrase."""

IN_QUERY, IN_UNIT, IN_OFFER, IN_JOINERS = range(4)
"""Kinds of home. A token's spelling and spacing are read at its home when it is written out."""

NOT_COPIED = -1

POOL = record(
    token=np.int64,
    unit=np.int64,  # the home: a unit's id, or the number of an engine's or a glossary's offer
    at=np.int32,  # the token's place in its home
    copies=np.int32,  # the place in the query of the token that it copies, or NOT_COPIED
    memory=np.int32,  # which of the memories has the unit
    covers_from=np.int32,  # it translates the query's token covers_from + n for each bit n of `covers`
    covers=np.int16,
    home=np.int8,
    maker=np.int8,
    fate=np.int8,  # for a match's token, the gravest fate of the source tokens that it translates
    guessed=np.bool_,  # whether it was seen only for another form of the query's word
)
COVER_BITS = 15


@tight
def add_cover(row: np.record, at: int) -> None:
    """Note that a token translates the query's token `at`. One far from those before it is passed over."""
    if not row.covers:
        row.covers_from = at
    if 0 <= at - row.covers_from < COVER_BITS:
        row.covers |= 1 << (at - row.covers_from)


def pool_of(queries: Text) -> np.ndarray:
    """The rows with which every pool begins."""
    places = ranks_within(owners_of(queries.bounds))
    return records(
        POOL,
        len(places),
        token=queries.tokens,
        at=places,
        copies=places,
        covers_from=places,
        covers=1,
        home=IN_QUERY,
        maker=SOURCE,
    )

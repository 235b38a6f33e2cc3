"""What shows on the surface of a hypothesis: its slots, its punctuation, its terms, and who made it."""

import numpy as np

from tmend.base.kernels import kernel, tight
from tmend.base.records import record
from tmend.lexicon.hmm import LONGEST
from tmend.lexicon.offers import NO_OFFER, Offers, lacks_term
from tmend.lexicon.pool import IN_QUERY, KEPT, SOURCE, STALE
from tmend.lexicon.text import BOUND, JOINT, Text, is_joiner, is_slot, kind, literal, role, segment, size
from tmend.text.tokens import CLOSE, OPEN, PUNCTUATION, WORD

_LONGEST_DOUBLE = 3

SURFACE = record(
    slots_missing=np.float32,
    slots_extra=np.float32,
    punctuation_missing=np.float32,
    punctuation_extra=np.float32,
    same_end=np.float32,  # 1 if it ends with the query's last mark, or neither ends with one
    kept=np.float32,  # tokens by their maker
    stale=np.float32,
    copied=np.float32,  # words only
    doubled=np.float32,
    debris=np.float32,  # hyphens and joints with nothing to join, and parts of a compound left alone
    joiners=np.float32,
    letters=np.float32,
    seams=np.float32,  # neighbours that were none where they were seen
    terms_missing=np.float32,  # the query's tokens that are in a term whose translation it lacks
)


@kernel
def surface(
    texts: Text, rows: np.ndarray, owners: np.ndarray, queries: Text, offers: Offers, pool: np.ndarray
) -> np.ndarray:
    """The SURFACE of each text. `rows` has each token's row in the pool, and `owners` each text's query."""
    features, used = np.zeros(len(owners), SURFACE), np.empty(LONGEST, np.bool_)
    for h in range(len(owners)):
        out, query, tokens = (
            features[h],
            segment(queries, owners[h])[:LONGEST],
            segment(texts, h)[: 2 * LONGEST],
        )
        for at in range(len(query)):
            used[at] = False
        for at in range(len(tokens)):
            place = texts.bounds[h] + at
            _count_token(pool[rows[place]], query, used, out)
            out.seams += at > 0 and rows[place] != rows[place - 1] + 1
            out.debris += _is_debris(tokens, at)
            if pool[rows[place]].home == IN_QUERY:  # an untranslated word makes no compound
                out.debris += (
                    role(tokens[max(at - 1, 0)]) == JOINT
                    or role(tokens[min(at + 1, len(tokens) - 1)]) == JOINT
                )
        for at in range(len(query)):
            out.slots_missing += is_slot(query[at]) and not _is_tag(query[at]) and not used[at]
            out.punctuation_missing += (
                kind(query[at]) == PUNCTUATION and not is_joiner(query[at]) and not used[at]
            )
            term = offers.terms[queries.bounds[owners[h]] + at]
            out.terms_missing += term != NO_OFFER and lacks_term(offers, term, tokens)
        if len(tokens) and len(query):
            no_mark = kind(query[-1]) != PUNCTUATION and kind(tokens[-1]) != PUNCTUATION
            out.same_end = no_mark or literal(query[-1]) == literal(tokens[-1])
        out.doubled = max(0, _doubled(tokens) - _doubled(query))  # the dots of "..." are no fault
    return features


@tight
def _count_token(row: np.record, query: np.ndarray, used: np.ndarray, out: np.record) -> None:
    """Each of the query's slots and marks may be `used` once."""
    out.kept += row.maker == KEPT
    out.stale += row.maker == STALE
    out.joiners += is_joiner(row.token)
    out.letters += size(row.token)
    out.copied += kind(row.token) == WORD and row.maker == SOURCE
    if kind(row.token) == WORD or is_joiner(row.token) or _is_tag(row.token):
        return
    at = row.copies
    if kind(row.token) == PUNCTUATION:
        at = 0
        while at < len(query) and (used[at] or literal(query[at]) != literal(row.token)):
            at += 1
    if 0 <= at < len(query) and not used[at]:
        used[at] = True
    elif is_slot(row.token):
        out.slots_extra += 1
    else:
        out.punctuation_extra += 1


@tight
def _is_tag(token: int) -> bool:
    """Paired tags do not count, since they are put in place when the words are settled."""
    return (kind(token) == OPEN) | (kind(token) == CLOSE)


@tight
def _is_debris(tokens: np.ndarray, at: int) -> bool:
    is_last = at + 1 == len(tokens)
    if is_joiner(tokens[at]):
        return (
            at == 0
            or is_last
            or is_joiner(tokens[at + 1])
            or (role(tokens[at]) == JOINT and (kind(tokens[at - 1]) != WORD or kind(tokens[at + 1]) != WORD))
        )
    return role(tokens[at]) == BOUND and (is_last or not is_joiner(tokens[at + 1]))


@tight
def _doubled(tokens: np.ndarray) -> int:
    """How often a word, or a short run of them, comes twice in a row."""
    found = 0
    for length in range(1, _LONGEST_DOUBLE + 1):
        run = 0
        for at in range(length, len(tokens)):
            run = run + 1 if literal(tokens[at]) == literal(tokens[at - length]) else 0
            found += run == length
    return found

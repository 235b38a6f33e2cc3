"""The little that tmend knows of languages without a memory: their slightest words, and their negations."""

from functools import cache

from tmend.text import languages

_MINOR = {
    "en": """
        a an the of to in on at for by with as into is are am be been being was were has have had do does
        did don doesn didn isn aren wasn weren hasn haven 's 're 've 'd 'm that which it its this these
        there so please
    """,
    "de": """
        der die das den dem des ein eine einen einem einer eines von vom zu zum zur in im an am auf für
        mit bei als ist sind war waren wird werden wurde wurden hat haben dass es sich sie bitte
    """,
    "fr": """
        le la les l un une des de du d à au aux en dans sur pour par avec est sont a ont été que qu qui ce
        se s
    """,
    "es": """
        el la los las un una unos unas de del a al en por para con es son está están ha han que se lo
    """,
    "it": """
        il lo la i gli le l un uno una di del della dei delle a al alla in nel nella per con è sono ha che
        si
    """,
    "pt": """
        o a os as um uma de do da dos das em no na nos nas por para com é são está foi que se ao
    """,
    "nl": """
        de het een van te in op aan voor met bij als is zijn was wordt worden werd heeft hebben dat die er
    """,
}
"""Articles, auxiliaries and the vaguest prepositions, which a good translation often has no word for.
One with an apostrophe counts only as the end of a contraction."""

_NEGATIONS = {
    "en": "not no never none nothing nobody neither nor cannot without unable failed 't",
    "de": "nicht kein keine keinen keinem keiner keines nie niemals nichts niemand weder ohne",
    "fr": "pas non jamais aucun aucune rien ni sans",
    "es": "no nunca jamás ningún ninguno ninguna nada nadie ni sin",
    "it": "non mai nessun nessuno nessuna niente né senza",
    "pt": "não nunca nenhum nenhuma nada ninguém nem sem",
    "nl": "niet geen nooit niets niemand noch zonder",
    "ru": "не нет ни никогда нельзя без",
    "uk": "не ні немає ніколи без",
    "pl": "nie nigdy bez brak",
    "sv": "inte ej ingen inget inga aldrig utan",
    "zh": "不 没 没有 未 无 无法 不能 不要 勿 沒 沒有 無 無法",
    "ja": "ない ません ず",
}


@cache
def minor_words(language: str) -> frozenset[str]:
    return frozenset(_MINOR.get(languages.parse(language).language, "").split())


@cache
def negations(language: str) -> frozenset[str]:
    return frozenset(_NEGATIONS.get(languages.parse(language).language, "").split())

"""`tmend match`."""

from typing import Annotated

import typer

from tmend.base import progress
from tmend.cli import options, terminal
from tmend.cli.translate import pair_for
from tmend.text.bands import percent
from tmend.text.codes import display
from tmend.text.units import Match

_MATCHES_A_BATCH = 20_000


def match(
    input: options.Input,
    memory: options.Memories,
    top: Annotated[int, typer.Option(help="The most matches to show for a segment.")] = 5,
    threshold: options.Threshold = 0.5,
    penalty: options.Penalties = None,
    source: options.Source = None,
    target: options.Target = None,
    pretokenized: options.Pretokenized = False,
    json: options.Json = False,
) -> None:
    """Show each segment's closest units, with their differences marked."""
    import orjson

    from tmend.base.kernels import in_threads
    from tmend.formats.documents import open_document
    from tmend.memory.collection import MemoryCollection
    from tmend.pipeline.penalties import penalised_matches
    from tmend.text.proposals import match_json

    by_path = dict(zip(memory, options.read_penalties(memory, penalty), strict=True))
    collection = MemoryCollection(memory, source, target, pretokenized)
    pair = pair_for(input, collection)
    memories, penalties = collection.memories(pair), [by_path[path] for path in collection.paths_of(pair)]
    segments = [query.source for query in open_document(input, pair).queries]
    size = max(1, _MATCHES_A_BATCH // max(top, 1))

    def report(start: int) -> bytes:
        batch = segments[start : start + size]
        results = zip(batch, penalised_matches(memories, penalties, batch, top, threshold), strict=True)
        if not json:
            return "".join(_shown(*result, memories[0].pretokenized) for result in results).encode()
        lines = (
            {"source": display(text), "matches": list(map(match_json, found))} for text, found in results
        )
        return b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)

    with progress.task("Matching", len(segments)) as advance:
        for text in in_threads(report, range(0, len(segments), size)):
            terminal.write(text)
            advance(size)


def _shown(segment: str, matches: list[Match], pretokenized: bool) -> str:
    from tmend.text.differences import differences

    if not matches:
        return f"{terminal.visible(segment)}\n      no match\n\n"
    sides = [differences(segment, match.source, pretokenized) for match in matches]
    lines = [terminal.marked(sides[0][0], "green")]
    for match, (_, runs) in zip(matches, sides, strict=True):
        lines += (
            f"{percent(match.score):4}% {terminal.marked(runs, 'red')}",
            f"      {terminal.visible(match.target)}",
        )
    return "\n".join(lines) + "\n\n"

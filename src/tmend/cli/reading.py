"""The options that say how to read files, which every command that reads any takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from tmend.formats.hints import reading_as

_OPTIONS = {
    "encoding": typer.Option(metavar="NAME", help="The encoding of files that are not UTF-8, as in cp1252."),
    "columns": typer.Option(
        metavar="SOURCE,TARGET", help="A table's columns, by heading or by number from 1."
    ),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with `--encoding` and `--columns` for all the files that it reads."""

    @wraps(command)
    def run(*, encoding: str | None = None, columns: str | None = None, **arguments: Any) -> None:
        with reading_as(encoding, columns):
            command(**arguments)

    annotations: dict[str, Any] = {name: Annotated[str | None, option] for name, option in _OPTIONS.items()}
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]
    run.__annotations__ = command.__annotations__ | annotations
    vars(run)["__signature__"] = inspect.Signature([*inspect.signature(command).parameters.values(), *added])
    return run

"""The `tmend` command. Each command loads the heavy libraries that it needs when it runs."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from tmend.base import progress
from tmend.base.errors import TmendError
from tmend.cli import analyse, augment, evaluate, match, reading, serve, store, train, translate, update, warm

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

_COMMANDS: dict[str, Callable[..., None]] = {
    "translate": translate.translate,
    "update": update.update,
    "analyse": analyse.analyse,
    "match": match.match,
    **store.COMMANDS,
    "evaluate": evaluate.evaluate,
    "augment": augment.augment,
    "train": train.train,
    "serve": serve.serve,
    "warm": warm.warm,
}
_READ_NO_FILES = ("correct", "delete", "undo", "replace")
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command if _name in _READ_NO_FILES else reading.with_reading_options(_command))

_EXTRAS = {
    "mt": (
        "ctranslate2",
        "huggingface_hub",
        "sentencepiece",
        "onnxruntime",
        "onnx",
        "ml_dtypes",
        "safetensors",
    ),
    "train": ("torch", "transformers", "accelerate"),
    "server": ("fastapi", "uvicorn", "starlette", "pydantic"),
    "cluster": ("distributed", "dask"),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("tmend", version("tmend"))
        raise typer.Exit


@app.callback()
def _tmend(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """A translation memory that mends its matches."""


def main(arguments: list[str] | None = None) -> None:
    progress.show()
    gc.set_threshold(200_000)  # importing Numba and making matches allocate much and free little
    try:
        app(arguments, prog_name="tmend")
    except TmendError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename and error.strerror else str(error))
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if error.name in modules:
                _fail(f"this needs {error.name}; in tmend's folder, run: pip install '.[{extra}]'")
        raise
    finally:
        atexit.register(gc.freeze)  # or else Python searches all of Numba for garbage as it ends


def _fail(message: str) -> None:
    print(f"tmend: {message}", file=sys.stderr)
    sys.exit(1)

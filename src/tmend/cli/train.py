"""`tmend train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

from tmend.base.errors import TmendError
from tmend.base.progress import log
from tmend.cli import options


def train(
    output: Annotated[
        Path, Option("--output", "-o", help="A new folder, or that of a killed run to resume.")
    ],
    memory: Annotated[
        Path | None, Option("--memory", "-m", help="A stored memory, or any file that `import` reads.")
    ] = None,
    base: Annotated[
        str,
        Option(
            metavar="MODEL",
            help="A Marian or T5 model's name or folder, opus, a folder from `tmend train`, "
            "or to start from nothing, recurrent or recurrent-paper.",
        ),
    ] = "opus",
    task: Annotated[
        Literal["nfr", "ape", "baseline"],
        Option(help="What the model reads beside the source: matches, a draft to post-edit, or nothing."),
    ] = "nfr",
    minutes: Annotated[float, Option(help="How long the training steps go on.")] = 30,
    format: Annotated[
        int | None, Option(min=1, max=3, help="The number of matches in an input. For nfr, 1 by default.")
    ] = None,
    n_best: Annotated[
        int, Option(min=1, max=10, help="With format 1, an example for each of N matches.")
    ] = 1,
    mode: Annotated[
        Literal["pieced", "unified", "dedicated"],
        Option(
            help="Where nothing matches, the model reads what the memory's phrases give, "
            "reads the source alone, or is not asked."
        ),
    ] = "pieced",
    threshold: options.Threshold = 0.5,
    drafts: Annotated[
        Literal["ranker", "oracle", "random"], Option(help="For ape: what chooses each unit's repair.")
    ] = "ranker",
    synthetic: Annotated[
        float, Option(help="For ape: the share of the time, first, for drafts from the engine.")
    ] = 0.1,
    mt: options.Mt = None,
    post_edits: Annotated[
        Path | None, Option(help="For ape: a table of source, draft and post-edit, learned last.")
    ] = None,
    beam: Annotated[int | None, Option(help="The beam to translate with: 1, or 5 if recurrent.")] = None,
    source: options.Source = None,
    target: options.Target = None,
) -> None:
    """Train a model that repairs matches or post-edits drafts, for `--model`."""
    from tmend.neural.inputs import Recipe
    from tmend.neural.settings import Settings
    from tmend.text.languages import Pair, normal

    if task == "baseline" and format:
        raise BadParameter("the baseline sees no matches", param_hint="--format")
    if task != "ape" and mt:
        raise BadParameter("only --task ape learns from an engine's drafts", param_hint="--mt")
    opened = options.open_only_memory(memory, source, target) if memory else None
    if opened is not None:
        pair = opened.pair
    elif post_edits and source and target:
        pair = Pair(normal(source), normal(target))
    else:
        raise TmendError("give --memory, or else --post-edits with --from and --to")
    pieced = mode == "pieced" and task != "baseline" and opened is not None
    recipe = Recipe(
        format or int(task == "nfr"), threshold, mode == "dedicated", task == "ape", pieced=pieced
    )
    settings = Settings(pair, recipe, base, minutes, n_best, drafts, synthetic, post_edits, beam)

    from tmend.neural.training import train_model

    make = tune = None
    if opened is not None:
        from tmend.pipeline.drafts import make_drafts
        from tmend.pipeline.trust import tune_trust

        pipeline = options.open_pipeline([opened], threshold, mt)
        make = partial(make_drafts, pipeline) if recipe.draft or pieced else None
        tune = partial(tune_trust, pipeline)
    state = train_model(output, settings, opened, make, tune)
    log.info("%s: learned from %s examples; validation loss %.3f", output, f"{state.examples:,}", state.best)

from typing import Annotated

import typer

from rinkside_rl.commands import Json


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[EXPERIMENT] [KEY=VALUE]...", help="A YAML file or a built-in, then changes."
        ),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="The new run's folder.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="DIR", help="A run to carry on.")] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="RUN", help="A policy to start from, though the game has changed."
        ),
    ] = None,
    as_json: Json = False,
    stream: Annotated[
        bool,
        typer.Option(
            "--stream",
            help="For a program: like --json, with progress as JSON lines on standard error. "
            "Any standard input, or its end, stops the run.",
        ),
    ] = False,
) -> None:
    """Train a policy."""
    from rinkside_rl.config.experiment import split_words
    from rinkside_rl.train.preparation import prepare

    with prepare(*split_words(words or []), out=out, resume=resume, source=source) as prepared:
        # These are slow to import, so mistakes are found first.
        from rinkside_rl.distributed.launch import open_backend
        from rinkside_rl.train.session import train

        raise typer.Exit(train(prepared, open_backend, as_json, stream))

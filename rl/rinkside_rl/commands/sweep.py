from typing import Annotated

import typer

from rinkside_rl.commands import Json


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="EXPERIMENT [KEY=VALUE]...",
            help="A YAML file or a built-in with a sweep section, then changes.",
        ),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="The new sweep's folder.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="DIR", help="A sweep to carry on.")] = None,
    as_json: Json = False,
) -> None:
    """Train with many settings, and rank them against a fixed opponent."""
    from rinkside_rl.config.experiment import split_words
    from rinkside_rl.sweeps.preparation import prepare

    with prepare(*split_words(words or []), out=out, resume=resume) as prepared:
        from rinkside_rl.sweeps.session import sweep  # slow to import, so mistakes are found first

        raise typer.Exit(sweep(prepared, as_json))

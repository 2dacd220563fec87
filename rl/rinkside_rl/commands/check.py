import contextlib
import sys
from typing import Annotated

import typer

from rinkside_rl.commands import Json


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[EXPERIMENT] [KEY=VALUE]...", help="Names the game to launch, as for train."
        ),
    ] = None,
    connect: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Check a running game instead.")
    ] = None,
    steps: Annotated[
        int, typer.Option(min=1, help="The most decisions to play in each slot.")
    ] = 5_000,
    seconds: Annotated[float, typer.Option(min=1, help="The longest time to play.")] = 60,
    wait: Annotated[
        float | None,
        typer.Option(
            min=0.1, help="Seconds for the game to start or answer. [default: 120, then 10]"
        ),
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="An observation or reward term that random play cannot move. Takes * and repeats.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Play a game with random actions, and report what would spoil training."""
    from rinkside_rl.check import check_game
    from rinkside_rl.check.random_play import Limits
    from rinkside_rl.config.experiment import split_words

    limits = Limits(steps, seconds, wait, tuple(allow or ()))
    with contextlib.redirect_stdout(sys.stderr):  # where a task's own output goes
        report = check_game(*split_words(words or []), connect, limits)
    print(report.as_json() if as_json else report.as_text())
    raise typer.Exit(1 if report.faults else 0)

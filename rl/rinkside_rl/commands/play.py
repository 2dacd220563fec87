from pathlib import Path
from typing import Annotated

import typer

from rinkside_rl.commands import Difficulty, Experiment, Sliders, Strength


def command(
    opponent: Annotated[
        str | None,
        typer.Argument(
            metavar="[PLAYER]",
            help="A run folder, a policy file or a built-in bot. By default the strongest bot, "
            "or whoever a running game has on its other seat.",
        ),
    ] = None,
    teammate: Annotated[
        str | None,
        typer.Option("--with", metavar="PLAYER", help="Your teammates. By default, the opponent."),
    ] = None,
    connect: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Join a running real-time game.")
    ] = None,
    difficulty: Difficulty = 5,
    strength: Strength = None,
    sliders: Sliders = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Save each match there as a replay, or in a .safetensors file to imitate.",
        ),
    ] = None,
    matches: Annotated[int | None, typer.Option(min=1, help="Leave after this many.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Chooses the maps.")] = None,
    experiment: Experiment = None,
) -> None:
    """Play against a bot yourself, with mouse and keyboard."""
    from rinkside_rl.evaluation.adjustment import Adjustment
    from rinkside_rl.evaluation.play import play_in_window

    play_in_window(
        opponent,
        experiment,
        teammate=teammate,
        address=connect or "",
        adjustment=Adjustment.of(difficulty, strength, sliders),
        record=record,
        matches=matches,
        seed=seed,
    )

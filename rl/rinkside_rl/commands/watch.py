from pathlib import Path
from typing import Annotated

import typer

from rinkside_rl.commands import Difficulty, Experiment, Sliders, Strength


def command(
    what: Annotated[
        str | None,
        typer.Argument(
            metavar="[PLAYER | REPLAY]",
            help="A run folder, a policy file, a built-in bot or a replay.",
        ),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default, the game's strongest bot.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**24 - 1, help="Chooses the map; by default any.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Show a run's newest policy in the game's own window.")
    ] = False,
    connect: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Watch a running game instead.")
    ] = None,
    slot: Annotated[int, typer.Option(min=0, help="Which of that game's matches.")] = 0,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE.gif", help="Save a GIF and open no window.")
    ] = None,
    start: Annotated[float, typer.Option(min=0, help="Begin this many seconds in.")] = 0,
    seconds: Annotated[
        float, typer.Option(min=0.1, help="How much of the match a GIF shows.")
    ] = 10,
    speed: Annotated[float, typer.Option(min=0.125, max=16)] = 1,
    overlay: Annotated[bool, typer.Option("--overlay", help="Show the game's workings.")] = False,
    difficulty: Difficulty = 5,
    strength: Strength = None,
    sliders: Sliders = None,
    experiment: Experiment = None,
) -> None:
    """Show two players, a replay, a running game or a run in training, in a window or as a GIF."""
    from rinkside_proto.errors import UserError
    from rinkside_rl.evaluation import watch
    from rinkside_rl.evaluation.adjustment import Adjustment

    showing = watch.Showing(gif, start, seconds, speed, overlay)
    adjustment = Adjustment.of(difficulty, strength, sliders)
    if (what is None) == (connect is None):
        raise UserError("name one thing to watch: a player, a replay or --connect HOST:PORT")
    if live:
        if what is None:
            raise UserError("--live needs a run's folder, not --connect")
        watch.watch_live(what, against, seed, experiment, adjustment, showing)
    elif what is not None and not watch.names_replay(what):
        watch.watch_players(what, against, seed, experiment, adjustment, showing)
    elif (against, seed, experiment) != (None, None, None):
        raise UserError("--against, --seed and --experiment set up a match, so they need a player")
    elif adjustment:
        raise UserError(f"{adjustment.option} adjusts a policy, so it needs a player")
    elif what is not None:
        watch.watch_replay(Path(what), showing)
    elif connect is not None:
        watch.watch_host(connect, slot, showing)

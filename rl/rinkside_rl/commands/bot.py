from typing import Annotated

import typer

from rinkside_rl.commands import Difficulty, Experiment, Player, Sliders, Strength


def command(
    player: Player,
    connect: Annotated[str, typer.Option(metavar="HOST:PORT", help="The game to join.")],
    matches: Annotated[int | None, typer.Option(min=1, help="Leave after this many.")] = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for the game.")] = 10,
    team: Annotated[bool, typer.Option("--team", help="Take a whole team, not one seat.")] = False,
    difficulty: Difficulty = 5,
    strength: Strength = None,
    sliders: Sliders = None,
    experiment: Experiment = None,
) -> None:
    """Play a seat or a team on a running game, and print each result."""
    from rinkside_rl.evaluation.adjustment import Adjustment
    from rinkside_rl.evaluation.bot import play_as_guest

    adjustment = Adjustment.of(difficulty, strength, sliders)
    play_as_guest(player, connect, matches, wait, experiment, adjustment, team)

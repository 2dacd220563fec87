from pathlib import Path
from typing import Annotated

import typer

from rinkside_rl.commands import Experiment


def command(
    player: Annotated[
        str, typer.Argument(help="A run folder, a policy file, a bot, or `person` for yourself.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .safetensors file.")],
    matches: Annotated[int, typer.Option(min=1, max=100_000)] = 50,
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default, the strongest bot.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Chooses the maps; by default any.")
    ] = None,
    experiment: Experiment = None,
) -> None:
    """Save a player's matches, for a run to imitate."""
    from rinkside_rl.evaluation.record import record

    record(player, against, experiment, matches, seed, out)

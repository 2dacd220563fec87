from pathlib import Path
from typing import Annotated

import typer

from rinkside_rl.commands import Difficulty, Experiment, Json


def command(
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER...",
            help="A run folder, a policy file or a built-in bot. Several give a cross table.",
        ),
    ],
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default, the game's strongest bot.")
    ] = None,
    matches: Annotated[int, typer.Option(min=1, max=1_000_000, help="For each pairing.")] = 1_000,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the maps.")] = 0,
    max_steps: Annotated[
        int | None,
        typer.Option(min=1, help="Cut a match short here. By default, far beyond any in training."),
    ] = None,
    difficulty: Difficulty = 5,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each match's replay here.")
    ] = None,
    experiment: Experiment = None,
    as_json: Json = False,
) -> None:
    """Measure players on both sides of maps that training never uses."""
    import contextlib
    import json
    import sys

    import rich

    from rinkside_proto.errors import UserError
    from rinkside_rl.config.resolution import IDLE
    from rinkside_rl.evaluation.difficulty import FULL_STRENGTH
    from rinkside_rl.evaluation.matches import describe
    from rinkside_rl.evaluation.tournament import Tournament

    player, *others = dict.fromkeys(players)
    if others and (record or difficulty != FULL_STRENGTH):
        raise UserError("--record and --difficulty take one player, not a cross table")
    names = [player, *others, *filter(None, [against])]
    with contextlib.redirect_stdout(sys.stderr):  # where a task's own output goes
        tournament = Tournament(names, experiment, matches, seed, max_steps)
        against = against or tournament.game.info.strongest_bot
        if others:
            outcomes = list((table := tournament.cross_table()).outcomes.values())
        else:
            outcomes = [outcome := tournament.play(player, against, difficulty, record)]
    if others:
        print(json.dumps(table.as_json())) if as_json else rich.print(table)
    elif as_json:
        extra = {"win_rate": outcome.win_rate, "interval": outcome.win_interval()}
        print(json.dumps(vars(outcome) | extra))
    else:
        unheld = IDLE if tournament.game.info.seats > 1 else None
        print(f"{player}: {describe(outcome, against or unheld)}")
    if cut := sum(each.cut for each in outcomes):
        print(
            f"{cut:,} matches had not ended after {tournament.max_steps:,} steps. They were cut "
            "short there and count as draws; --max-steps allows longer ones.",
            file=sys.stderr,
        )
    comparable = not others and difficulty == FULL_STRENGTH
    if comparable and (warning := tournament.shortfall(player, against, outcome)):
        print(warning, file=sys.stderr)

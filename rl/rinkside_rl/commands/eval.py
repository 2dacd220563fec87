from pathlib import Path
from typing import Annotated

import typer

from rinkside_rl.commands import Difficulty, Experiment, Json, Sliders, Strength


def command(
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER...",
            help="A run folder, a policy file or a built-in bot. Several give a cross table.",
        ),
    ],
    against: Annotated[
        str | None,
        typer.Option(
            metavar="PLAYER", help="Holds the other teams. By default, the strongest bot."
        ),
    ] = None,
    matches: Annotated[int, typer.Option(min=1, max=1_000_000, help="For each pairing.")] = 1_000,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the maps.")] = 0,
    max_steps: Annotated[
        int | None,
        typer.Option(min=1, help="Cut a match short here. By default, far beyond any in training."),
    ] = None,
    difficulty: Difficulty = 5,
    strength: Strength = None,
    sliders: Sliders = None,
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
    from rinkside_rl.config.resolution import NOBODY
    from rinkside_rl.evaluation.adjustment import Adjustment
    from rinkside_rl.evaluation.summary import describe
    from rinkside_rl.evaluation.tournament import Tournament

    player, *others = dict.fromkeys(players)
    adjustment = Adjustment.of(difficulty, strength, sliders)
    if others and (record or adjustment):
        option = "--record" if record else adjustment.option
        raise UserError(f"{option} takes one player, not a cross table")
    names = [player, *others, *filter(None, [against])]
    with contextlib.redirect_stdout(sys.stderr):  # where a task's own output goes
        tournament = Tournament(names, experiment, matches, seed, max_steps)
        if others:
            outcomes = list((table := tournament.cross_table()).outcomes.values())
        else:
            outcomes = [outcome := tournament.play(player, against, adjustment, record)]
            against = against or tournament.usual_opponent(player)
    if others:
        print(json.dumps(table.as_json())) if as_json else rich.print(table)
    elif as_json:
        print(json.dumps(outcome.as_json()))
    else:
        print(f"{player}: {describe(outcome, None if against == NOBODY else against)}")
        print(*outcome.role_lines(), sep="", end="")
    if cut := sum(each.cut for each in outcomes):
        print(
            f"{cut:,} matches had not ended after {tournament.max_steps:,} steps. They were cut "
            "short there and count as draws; --max-steps allows longer ones.",
            file=sys.stderr,
        )
    comparable = not (others or adjustment)
    if comparable and (warning := tournament.shortfall(player, against, outcome)):
        print(warning, file=sys.stderr)

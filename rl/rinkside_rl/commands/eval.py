from typing import Annotated

import typer

from rinkside_rl.commands import Experiment, Json, Player


def command(
    player: Player,
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default, the game's strongest bot.")
    ] = None,
    matches: Annotated[int, typer.Option(min=1, max=1_000_000)] = 1_000,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the maps.")] = 0,
    experiment: Experiment = None,
    as_json: Json = False,
) -> None:
    """Measure a player on both sides of maps that training never uses."""
    import json

    from rinkside_envs.venue import visit
    from rinkside_rl.evaluation import evaluate, slots_for
    from rinkside_rl.games import locate
    from rinkside_rl.players import contestant, game_of, load_player
    from rinkside_rl.terminal import describe

    settings, game = game_of([player, against or ""], experiment)
    against = against or (game.info.bots[-1] if game.info.bots and game.info.seats > 1 else None)
    players = [load_player(name, game) for name in (player, against) if name]
    with visit(locate(settings, slots_for(matches))) as link:
        own, *rival = (contestant(each, game) for each in players)
        outcome = evaluate(
            game,
            link,
            own,
            rival[0] if rival else None,
            matches,
            seed=seed,
            rewards=settings.rewards,
            options=settings.options,
        )
    if as_json:
        extra = {"win_rate": outcome.win_rate, "interval": outcome.win_interval()}
        print(json.dumps(vars(outcome) | extra))
    else:
        print(f"{player}: {describe(outcome, against)}")

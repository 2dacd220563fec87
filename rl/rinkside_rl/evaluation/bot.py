"""Plays a seat or a team on a game that someone else runs."""

import itertools

import numpy as np

from rinkside_envs.connection import join
from rinkside_envs.display_names import RESULTS, listed
from rinkside_envs.env import Env
from rinkside_proto import End
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_rl.evaluation.adjustment import Adjustment
from rinkside_rl.evaluation.players import contestant, game_of, load_player


def play_as_guest(
    name: str,
    address: str,
    matches: int | None,
    wait: float,
    experiment: str | None,
    adjustment: Adjustment,
    whole_team: bool,
) -> None:
    _, game = game_of([name], experiment, address)
    player = contestant(load_player(name, game), game, adjustment)
    random, played = np.random.default_rng(), itertools.count(1)
    with join(address, wait=wait, whole_team=whole_team) as link:
        env = Env(game, link)
        roles = game.info.role_of[list(link.seats)]
        seats = [
            f"{n} ({role})" if role else str(n) for n, role in zip(link.seats, roles, strict=True)
        ]
        where = f"seat{'s' * (len(seats) > 1)} {listed(seats)}"
        print(f"playing {game.info.name} on {where} at {address}", flush=True)
        ended = env.slots
        while True:
            if len(ended):
                env.begin(
                    ended, random.integers(MAX_WHOLE_NUMBER, size=len(ended)), None, player=player
                )
            ended = env.step()
            for result in env.results(ended[env.match_end[ended] == End.FINISHED]):
                number = next(played)
                print(f"match {number}: {RESULTS[int(result)]}", flush=True)
                if number == matches:
                    return

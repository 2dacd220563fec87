import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.seating import every_seat
from rinkside_envs.spaces import MASK

pytestmark = pytest.mark.dotnet


def test_each_seats_grids_entities_and_mask_arrive(build):
    with connect(Endpoint(build("tests/csharp/Senses"), 2)) as link:
        game = external_game(link.game)
        env, groups = Env(game, link, every_seat(link)), game.spaces.allocate(4)
        env.begin(env.slots, np.zeros(2, int), None)
        for tick in range(9):
            env.step()
            env.observe_groups(groups)
            for row, seat in enumerate(env.players.seats):
                assert groups["camera"][row, ..., 0].tolist() == [[255, 0, 0], [0, seat, tick]]
                assert groups["tiles"][row].tolist() == [[[0.5, seat]], [[tick, -1]]]
                shots = [[1, shot, -tick] for shot in range((tick + seat) % 4)]
                assert groups["shots"][row].tolist() == (shots + [[0, 0, 0]] * 3)[:3]
                assert np.flatnonzero(~groups[MASK][row]).tolist() == [2 + (tick + seat) % 3]
    assert (game.spaces.observations, groups["camera"].dtype) == ((), np.uint8)

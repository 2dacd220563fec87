"""What every host must do with the game `hunt`, which the tests have in GDScript and in C#.

Its five seats are in three teams and two roles. A scout earns what it says, and a gunner its aim.
"""

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.launcher import HostProcess
from rinkside_envs.seating import every_seat
from rinkside_proto import Link
from rinkside_proto.errors import FullError

# By the option `ending`: each seat's result, and each team's place.
ENDINGS = [
    ([1, -1, 1, -1, -1], [1, 2, 2]),  # seat 2 wins
    ([1, -1, 1, -1, 1], [1, 3, 1]),  # seat 1 loses
    ([-1, 1, -1, 1, -1], [3, 1, 2]),  # with the places 4, 1, 3, 5 and 2
]


def check_roles_and_results(command):
    with connect(Endpoint(command, 3)) as link:
        game = external_game(link.game)
        env = Env(game, link, every_seat(link))
        for slot in env.slots[:, None]:
            env.begin(slot, slot, None, options={"ending": slot.item()})
        env.step()
        scouts, gunners = (env.roles[role].players for role in ("scout", "gunner"))
        env.observe(seen := np.empty((9, 2), "f"), "scout")
        assert seen.tolist() == [[seat, 0] for seat in scouts.seats]
        env.observe(seen := np.empty((6, 1), "f"), "gunner")
        assert seen.ravel().tolist() == (10 * gunners.seats).tolist()
        env.act(np.float32(scouts.seats[:, None]), "scout")
        env.act(np.float32(gunners.seats[:, None] - 2.5), "gunner")
        while not len(env.step()):
            pass
    assert (game.info.teams, list(game.rewards)) == ((0, 1, 0, 1, 7), ["said", "aimed"])
    assert game.roles["scout"].spaces.actions.keys() == {"say"}
    assert game.roles["gunner"].spaces.amounts == ("aim",)
    expected = [[3 * seat, 0] for seat in scouts.seats] + [
        [0, 3 * (s - 2.5)] for s in gunners.seats
    ]
    assert env.totals.tolist() == expected
    assert link.board["seats"]["result"].tolist() == [results for results, _ in ENDINGS]
    for team in range(3):
        env.teams[:] = team
        assert env.standings(env.slots).places.tolist() == [places[team] for _, places in ENDINGS]


def check_whole_teams(command):
    with HostProcess(command, 1) as host:
        options = {"address": host.address(), "token": host.token, "wait": 60}
        with (
            Link(**options) as lone,
            Link(**options, whole_team=True) as pair,
            Link(**options, whole_team=True) as last,
        ):
            assert (lone.seats, pair.seats, last.seats) == ((0,), (1, 3), (4,))
            with pytest.raises(FullError, match="none of its teams"):
                Link(**options, whole_team=True)

"""Teams and roles in Godot: over the link, and in an export."""

import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.external.godot import godot_command
from rinkside_proto.errors import GameError
from rinkside_rl.export.godot_resource import godot_resource
from tests.godot.engine import edit, run_job, scene_command, use_scene
from tests.support import hunt
from tests.support.learning import trained

pytestmark = pytest.mark.godot


@pytest.fixture
def command(project):
    return godot_command(use_scene(project, "arena_scene", "hunt"))


def test_roles_and_results(command):
    hunt.check_roles_and_results(command)


def test_a_client_takes_a_whole_team(command):
    hunt.check_whole_teams(command)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 1, 0, 1, 7]", "[0, 1]", "lists 2 teams, but should list one for each of its 5 seats"),
        ('4, "scout")', '4, "scuot")', "'say' is for the role 'scuot', which no seat has"),
    ],
)
def test_a_mistake_in_the_seating_is_named(project, command, old, new, message):
    edit(project / "tests/hunt.gd", old, new)
    with pytest.raises(GameError, match=message), connect(Endpoint(command)):
        pass


def test_one_bot_plays_a_team_with_each_roles_network(project, command):
    def play(roles):
        (project / "bot.tres").write_bytes(godot_resource(roles))
        return run_job(scene_command(project, "hunt"), '{"policy": "res://bot.tres"}')[0]

    loop, _ = trained(f"godot={project}", "ppo.lr=5e-3", steps=6_000)
    roles = loop.policy.changed(stochastic=False).by_role
    actions = play(roles)
    assert (actions.keys(), actions["0"]) == ({"0", "2"}, {"say": 4})
    assert actions["2"]["aim"] > 0.5
    assert "has the roles [\"scout\"], and the seat's is 'gunner'" in play(
        {"scout": roles["scout"]}
    )

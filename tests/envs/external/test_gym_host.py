import itertools
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external.gym_actions import Actions
from rinkside_envs.external.gym_host import gym_command, gym_game
from rinkside_envs.external.gym_observations import Observations
from rinkside_envs.external.gym_source import Source
from rinkside_envs.local_link import LocalLink
from rinkside_proto import End
from rinkside_proto.errors import GameError, UserError
from tests.support import grouped_games

FLAT = [
    spaces.Discrete(3, start=-1),
    spaces.MultiDiscrete([[2, 3], [4, 1]], start=[[5, 0], [-2, 1]]),
    spaces.MultiBinary([2, 2]),
    spaces.Box(0.1, 0.7, (2, 3), np.float64),
    spaces.Box(-3, -1, ()),
    spaces.Box(1, 200, (2,), np.uint8),
]
_numbers = itertools.count()


class Echo(gymnasium.Env):
    """Observes its last action, and ends with the flags that it was given."""

    def __init__(self, observations, actions, flags):
        self.observation_space, self.action_space, self._flags = observations, actions, flags

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return action, 0.25, *self._flags, {}


def echo(observations, actions=None, flags=(False, False)):
    name = f"test/Echo{next(_numbers)}-v0"
    arguments = (observations, actions or observations, flags)
    gymnasium.register(name, lambda: Echo(*arguments), disable_env_checker=True)
    return name


def started(game, link, seeds):
    env = Env(game, link)
    env.begin(env.players.slots, np.array(seeds), None)
    env.step()
    return env


def observed(env, game):
    out = np.empty((env.size, len(game.spaces.observations)), np.float32)
    env.observe(out)
    return out


@pytest.mark.parametrize("space", FLAT, ids=str)
@given(seed=st.integers(0, 2**32))
def test_observations_are_what_gymnasium_flattens_them_to(space, seed):
    space.seed(seed)
    batch = [space.sample() for _ in range(3)]
    flat = np.array([spaces.flatten(space, each) for each in batch], np.float32)
    assert (Observations(space).encode(batch)[0] == flat).all()


@pytest.mark.parametrize("space", FLAT, ids=str)
def test_a_policys_extreme_actions_reach_the_ends_of_the_space(space):
    game = gym_game(Source(echo(space)))
    env = started(game, LocalLink(game, 2), [1, 2])
    lowest = [0] * len(game.spaces.actions) + [-1] * len(game.spaces.amounts)
    highest = [len(each) - 1 for each in game.spaces.actions.values()]
    env.act(np.array([lowest, highest + [1] * len(game.spaces.amounts)], np.float32))
    env.step()
    ends = np.array([(field.low, field.high) for field in Actions(space).fields]).T
    assert observed(env, game) == pytest.approx(Observations(space).encode(ends)[0])
    assert env.terms.tolist() == [[0.25], [0.25]]


@pytest.mark.parametrize("width", [3, 1_100])
def test_nested_parts_keep_their_names_and_values_however_many(width):
    parts = {"hp": FLAT[4], "rays": spaces.Box(0, 1, (width,)), "gun": spaces.Tuple([FLAT[0]])}
    space = spaces.Dict(parts | {"eye": spaces.Box(0, 255, (2, 5, 6), np.uint8)}, seed=1)
    game = gym_game(Source(echo(space, FLAT[0])))
    env, groups = started(game, LocalLink(game, 1), [1]), game.spaces.allocate(1)
    space.seed(1)
    expected = space.sample()
    space.seed(1)
    env = started(game, env.link, [1])
    env.observe_groups(groups)
    seen = dict(zip(game.spaces.observations, observed(env, game)[0], strict=True))
    assert (seen["hp"], seen[f"gun_0_{expected['gun'][0] + 1}"]) == (expected["hp"], 1)
    assert [seen[f"rays_{ray}"] for ray in range(width)] == expected["rays"].tolist()
    assert (groups["eye"][0] == expected["eye"].transpose(1, 2, 0)).all()


@pytest.mark.parametrize(
    "mask",
    [
        [1, 0, 1, 1, 1],
        ([1, 0], None, np.ones(3)),
        {"a": [True, False], "b": None},
    ],
)
def test_a_mask_may_be_one_array_or_one_for_each_part(mask):
    parts = {"a": spaces.Discrete(2), "b": FLAT[3], "c": FLAT[0]}
    space = spaces.Dict(parts) if isinstance(mask, dict) else spaces.Tuple(parts.values())
    assert Actions(space).allowed(mask).tolist() == [1, 0, 1, 1, 1]
    with pytest.raises(GameError, match="one flag for each of the 5 choices"):
        Actions(space).allowed({"typo": [1, 0]})


@pytest.mark.parametrize(
    ("flags", "end"),
    [((True, False), End.FINISHED), ((False, True), End.CUT), ((True, True), End.FINISHED)],
)
def test_termination_and_truncation_stay_apart(flags, end):
    game = gym_game(Source(echo(FLAT[0], flags=flags)))
    env = started(game, LocalLink(game, 1), [1])
    assert env.step().tolist() == [0]
    env.step()  # an ended match holds
    assert (env.end[0], env.acting[0], env.totals[0, 0]) == (end, False, 0.25)


@pytest.mark.parametrize(("name", "end"), [("CartPole-v1", End.FINISHED), ("Pendulum-v1", End.CUT)])
def test_a_match_over_the_link_is_the_environments_own_episode(name, end):
    game, direct = gym_game(Source(name)), gymnasium.make(name)
    action = 1 if game.spaces.actions else np.array([2], np.float32)
    seen, total, ended = direct.reset(seed=7)[0], 0.0, False
    with connect(Endpoint(gym_command(Source(name)), 2)) as link:
        env = started(game, link, [3, 7])
        while not ended:
            assert (observed(env, game)[1] == seen).all()
            assert env.end[1] == End.RUNNING
            env.act(np.ones((2, 1), np.float32))
            env.step()
            seen, reward, *flags, _ = direct.step(action)
            total, ended = total + reward, any(flags)
        assert (observed(env, game)[1] == seen).all()
        assert (env.end[1], env.totals[1, 0]) == (end, pytest.approx(total))


def test_a_module_in_the_current_folder_can_register_the_id(tmp_path, monkeypatch, capsys):
    (tmp_path / "my_envs.py").write_text(
        "import gymnasium\n"
        "print('loading')\n"
        "gymnasium.register('Mine-v3', 'gymnasium.envs.classic_control:CartPoleEnv')\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    with connect(Endpoint(gym_command(Source("my_envs:Mine-v3")))) as link:
        assert link.game.name == "Mine-v3"
    assert capsys.readouterr().out == ""  # which --json needs for itself


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("CartPol-v1", "Did you mean: `CartPole`"),
        ("", "cannot make ''"),
        ("no_such_module:Thing-v0", "no_such_module"),
        ("no/such.py:Maze", "there is no file no/such.py"),
        (f"{grouped_games.__file__}:Spott", "did you mean 'Spot'"),
        (echo(spaces.Text(9), FLAT[0]), "holds no numbers"),
        (echo(FLAT[0], spaces.Dict(say=spaces.Text(9))), "say is a Text"),
        (
            echo(spaces.Box(0, 255, (210, 160, 3), np.uint8), FLAT[0]),
            "210 × 160 × 3.*scale it down",
        ),
        (echo(spaces.Sequence(spaces.Box(0, 1, (65,))), FLAT[0]), "of 65 numbers"),
        (echo(spaces.Tuple([spaces.Box(0, 1, (8, 8, 1))] * 9), FLAT[0]), "the limit is 8"),
        (echo(spaces.Dict({"a-b": FLAT[4], "a.b": FLAT[4]}), FLAT[0]), "'a_b' is used twice"),
        (echo(FLAT[0], spaces.Discrete(5_000)), "more than 1,024 choices"),
        (echo(FLAT[0], spaces.MultiBinary(5_000)), "5,000 numbers"),
        (echo(spaces.Discrete(10**9), FLAT[0]), "1,000,000,000 inputs"),
    ],
)
def test_what_cannot_be_served_is_refused_before_any_launch(name, words):
    with pytest.raises(UserError, match=words):
        gym_command(Source(name))

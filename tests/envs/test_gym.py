import dataclasses
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.game import Spaces
from rinkside_envs.gym import GameEnv, GameVectorEnv
from rinkside_envs.local_link import LocalLink
from rinkside_envs.registry import game_names
from rinkside_envs.zoo import ParallelGameEnv
from rinkside_proto import End
from rinkside_proto.errors import UserError
from tests.support import toy

POLYPUCK = "rinkside_envs:rinkside/polypuck-v0"
STEPS = 3  # in a toy match


class Turns(toy.Simulation):
    """A seat acts on every other decision, and a match is cut short instead of finished."""

    def advance(self, ticks, commands):
        super().advance(ticks, commands)
        ends = self._board["match"]["end"]
        ends[ends == End.FINISHED] = End.CUT
        self._board["seats"]["acting"][:] = (self._board["clock"]["tick"] % 8 == 0)[:, None]


TURNS = dataclasses.replace(toy.GAME, simulation=Turns)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", game_names())
def test_every_game_passes_gymnasiums_checker(game):
    check_env(gymnasium.make(f"rinkside/{game}-v0").unwrapped)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", game_names())
def test_every_game_passes_pettingzoos_checkers(game):
    parallel_api_test(ParallelGameEnv(game), num_cycles=300)
    parallel_seed_test(lambda: ParallelGameEnv(game), num_cycles=50)


def test_the_local_link_plays_as_the_socket_does():
    def play(link):
        env, random, seen = Env(toy.GAME, link), np.random.default_rng(1), []
        ended = env.players.slots
        for _ in range(20):
            seeds, delays = random.integers([[100], [4]], size=(2, len(ended)))
            env.begin(ended, seeds, "strong", delays=delays)
            env.act(random.integers(10, size=(env.size, 1)).astype(np.float32))
            ended = env.step()
            seen.append((env.terms.tolist(), env.end.tolist(), link.board["map"].tobytes()))
        return seen

    with connect(Endpoint(toy.COMMAND, 3)) as link:
        assert play(link) == play(LocalLink(toy.GAME, 3))


def test_a_match_pays_weighted_rewards_and_terminates():
    env = GameEnv(toy.GAME, opponent="weak", rewards={"points": 0.5})
    assert env.reset(seed=0)[0].tolist() == [0]
    steps = [env.step(np.array([3])) for _ in range(STEPS)]
    assert [(seen[0], *rest) for seen, *rest in steps] == [
        (4, 6, False, False, {}),
        (8, 6, False, False, {}),
        (12, 6, True, False, {"result": 1}),
    ]


def test_a_step_lasts_until_the_next_turn_and_a_cut_truncates():
    env = GameEnv(TURNS)
    env.reset()
    assert [env.step([1])[1:4] for _ in range(2)] == [(8, False, False), (4, False, True)]


def test_a_batch_says_which_players_must_wait():
    envs = GameVectorEnv(TURNS, 2)
    envs.reset()
    assert envs.step([[1], [1]])[4]["waiting"].all()
    assert envs.step([[1], [1]])[4] == {}


def test_next_step_autoreset_spends_one_unpaid_step():
    envs = GameVectorEnv(toy.GAME, 2)
    envs.reset(seed=0)
    for _ in range(STEPS):
        seen, rewards, terminated, truncated, info = envs.step([[9], [1]])
    assert (seen.tolist(), rewards.tolist()) == ([[12], [12]], [36, 4])
    assert (terminated.all(), truncated.any(), info["result"].tolist()) == (True, False, [1, -1])
    seen, rewards, terminated, _, info = envs.step([[9], [1]])
    assert (seen.any(), rewards.any(), terminated.any(), info) == (False, False, False, {})


def test_same_step_autoreset_takes_no_time_from_other_matches():
    envs = GameVectorEnv(toy.GAME, 2, autoreset_mode="SameStep")
    envs.reset(seed=0)
    envs.step([[9], [1]])
    assert envs.reset(options={"reset_mask": np.array([False, True])})[0].tolist() == [[4], [0]]
    envs.step([[9], [1]])
    seen, rewards, terminated, _, info = envs.step([[9], [1]])
    assert (seen.tolist(), rewards.tolist()) == ([[0], [8]], [36, 4])
    assert terminated.tolist() == info["_final_obs"].tolist() == [True, False]
    assert (info["final_obs"][0], info["final_info"]["result"][0]) == (12, 1)
    assert envs.step([[9], [1]])[1].tolist() == [36, 4]


def test_with_autoreset_disabled_an_ended_match_holds():
    envs = GameVectorEnv(toy.GAME, 1, autoreset_mode="Disabled")
    envs.reset()
    seen, rewards, terminated, *_ = [envs.step([[9]]) for _ in range(STEPS + 2)][-1]
    assert (seen[0, 0], rewards[0], terminated[0]) == (12, 0, True)


def test_a_batch_of_one_is_the_single_environment():
    arguments = {"options": {"seconds": 10}, "opponent": "keeper"}
    env, envs = gymnasium.make(POLYPUCK, **arguments), gymnasium.make_vec(POLYPUCK, **arguments)
    assert isinstance(envs, GameVectorEnv)
    env.action_space.seed(1)
    assert (env.reset(seed=5)[0] == envs.reset(seed=5)[0][0]).all()
    terminated = False
    while not terminated:
        action = env.action_space.sample()
        seen, reward, terminated, *_ = env.step(action)
        batch = envs.step(action[None])
        assert (seen == batch[0][0]).all()
        assert (reward, terminated) == (pytest.approx(batch[1][0], abs=1e-5), batch[2][0])


def test_each_agent_has_its_own_seat():
    env = ParallelGameEnv(toy.GAME)
    env.reset()
    for _ in range(STEPS):
        _, rewards, terminated, _, infos = env.step({"player_1": [5], "player_0": [2]})
    assert rewards == {"player_0": 8, "player_1": 20}
    assert infos == {"player_0": {"result": -1}, "player_1": {"result": 1}}
    assert (all(terminated.values()), env.agents) == (True, [])


def test_choices_and_amounts_make_a_tuple():
    spaces = Spaces(1, ("tick",), toy.GAME.spaces.actions, amounts=("spin",))
    game = dataclasses.replace(toy.GAME, spaces=spaces)
    env, envs = GameEnv(game), GameVectorEnv(game, 3)
    env.reset()
    envs.reset()
    assert env.step((np.array([2]), np.array([0.5])))[1] == 8
    actions = envs.action_space.sample()
    assert envs.step(actions)[1].tolist() == (4 * actions[0][:, 0]).tolist()


def test_pictures_follow_the_match():
    envs = gymnasium.make_vec(POLYPUCK, 2, render_mode="rgb_array")
    envs.reset(seed=1)
    first, second = envs.render()
    envs.step(envs.action_space.sample())
    assert (first.dtype, first.shape[2]) == (np.uint8, 3)
    assert (first != second).any()
    assert (first != envs.render()[0]).any()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"game": "polypuk"}, "did you mean 'polypuck'"),
        ({"opponent": "goat"}, "did you mean 'goap'"),
        ({"rewards": {"goals": 1}}, "did you mean 'goal'"),
        ({"options": {"seconds": 0}}, "options.seconds is 0"),
        ({"render_mode": "human"}, "rgb_array"),
        ({"num_envs": 0}, "the number of matches is 0"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(UserError, match=words):
        GameVectorEnv(**{"game": "polypuck"} | arguments)


@pytest.mark.parametrize("action", [[10], [-1], [0.5], [np.nan], [1, 1], [[1], [1]]])
def test_a_wrong_action_is_refused_and_changes_nothing(action):
    env = GameEnv(toy.GAME)
    with pytest.raises(ResetNeeded):
        env.step([1])
    env.reset()
    with pytest.raises(UserError, match=r"MultiDiscrete\(\[10\]\)"):
        env.step(action)
    assert env.step([1])[0] == 4


def test_stable_baselines_trains_on_the_id():
    import stable_baselines3
    import torch

    torch.set_num_threads(1)
    model = stable_baselines3.PPO("MlpPolicy", POLYPUCK, n_steps=256, n_epochs=1, seed=1)
    before = model.policy.parameters_to_vector()
    model.learn(1_024)
    assert model.ep_info_buffer  # matches ended, and others began
    assert np.isfinite(after := model.policy.parameters_to_vector()).all()
    assert (after != before).any()


RLLIB = """
import pathlib, sys
from rinkside_rl.distributed.ray_session import ray_session

with ray_session(pathlib.Path(sys.argv[2])):
    from ray.rllib.algorithms.ppo import PPOConfig

    config = PPOConfig().environment(sys.argv[1], env_config={"options": {"seconds": 2}})
    config.training(train_batch_size_per_learner=256, num_epochs=1)
    for mode, runners in (("sync", 0), ("vector_entry_point", 1)):
        config.env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=4,
            gym_env_vectorize_mode=mode,
            sample_timeout_s=250,
        )
        algorithm = config.build_algo()
        result = algorithm.train()
        algorithm.stop()
        assert result["env_runners"]["episode_len_mean"] == 20, result
        assert abs(result["learners"]["default_policy"]["total_loss"]) < 1e6, result
"""


@pytest.mark.slow
def test_stock_rllib_trains_on_the_id(tmp_path):
    command = [sys.executable, "-c", RLLIB, POLYPUCK, tmp_path / "ray.log"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + (tmp_path / "ray.log").read_text()

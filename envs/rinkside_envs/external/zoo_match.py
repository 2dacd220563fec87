"""One way to step a PettingZoo environment, whether it is parallel or turn-based."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from rinkside_envs.external.gym_host import as_number
from rinkside_proto.errors import GameError

Agent = Any


class Step(NamedTuple):
    """What a reset or a step led to."""

    acting: list[Agent]  # none once the match is over
    seen: dict[Agent, tuple[Any, Any]]  # new observations, each with its info
    rewards: Mapping[Agent, float]
    gone: dict[Agent, bool]  # those who have just left, and whether that was by truncation


class ZooMatch(Protocol):
    env: Any

    def reset(self, seed: int) -> Step: ...

    def step(self, actions: dict[Agent, Any]) -> Step:
        """With an action for each agent that was acting."""


class ParallelMatch:
    def __init__(self, env: Any) -> None:
        self.env = env

    def reset(self, seed: int) -> Step:
        observations, infos = self.env.reset(seed=seed)
        return self._step(observations, {}, {}, {}, infos)

    def step(self, actions: dict[Agent, Any]) -> Step:
        return self._step(*self.env.step(actions))

    def _step(
        self, observations: Any, rewards: Any, terminated: Any, truncated: Any, infos: Any
    ) -> Step:
        gone = {agent: True for agent, cut in truncated.items() if cut}
        gone |= {agent: False for agent, done in terminated.items() if done}
        return Step(
            [agent for agent in self.env.agents if agent in observations and agent not in gone],
            {agent: (seen, infos.get(agent)) for agent, seen in observations.items()},
            {agent: r if isinstance(r, float) else as_number(r) for agent, r in rewards.items()},
            gone,
        )


class TurnBasedMatch:
    """A step is one agent's move. Only that agent and the next are observed anew."""

    def __init__(self, env: Any) -> None:
        self.env = env

    def reset(self, seed: int) -> Step:
        self.env.reset(seed=seed)
        self._paid = False  # whether `rewards` has held anything in this match
        return self._until_a_move([], {})

    def step(self, actions: dict[Agent, Any]) -> Step:
        [(agent, action)] = actions.items()
        self.env.step(action)
        return self._until_a_move([agent], self.env.rewards)

    def _until_a_move(self, moved: list[Agent], paid: Mapping[Agent, Any]) -> Step:
        env, seen, gone = self.env, {}, {}
        rewards = {agent: as_number(reward) for agent, reward in paid.items() if reward}
        self._paid |= bool(rewards)
        if moved and not self._paid and any(env._cumulative_rewards.values()):
            raise GameError("`_cumulative_rewards` has a reward that `rewards` never had; set both")
        while env.agents:
            agent = env.agent_selection
            if not ((terminated := env.terminations[agent]) or env.truncations[agent]):
                break
            if agent in gone:
                raise GameError(f"{agent} is done, but `step(None)` left it; call `_was_dead_step`")
            gone[agent] = not terminated
            if not terminated:  # its future is estimated from this
                seen[agent] = env.observe(agent), env.infos.get(agent)
            env.step(None)
        acting = [env.agent_selection] if env.agents else []
        for agent in {*moved, *acting} - gone.keys():
            seen[agent] = env.observe(agent), env.infos.get(agent)
        return Step(acting, seen, rewards, gone)

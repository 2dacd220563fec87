"""Small PettingZoo environments, each of which stands for one kind of team game."""

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary
from pettingzoo import AECEnv, ParallelEnv

CARDS = 3


def game(name):
    return f"game=pettingzoo:{__file__}:{name}"


class Rounds(ParallelEnv):
    """Each agent sees a card. `pay` gives the rewards from who has named theirs."""

    metadata = {}  # noqa: RUF012
    rounds = 4

    def __init__(self, agents=("agent_0", "agent_1")):
        self.possible_agents = list(agents)

    def observation_space(self, agent):
        return Discrete(CARDS)

    def action_space(self, agent):
        return Discrete(CARDS)

    def reset(self, seed=None, options=None):
        self.rng, self.round = np.random.default_rng(seed), 0
        self.agents = list(self.possible_agents)
        return self.deal(), {agent: {} for agent in self.agents}

    def deal(self):
        self.cards = {agent: int(self.rng.integers(CARDS)) for agent in self.agents}
        return self.cards

    def step(self, actions):
        assert actions.keys() == {*self.agents}
        rewards = self.pay({agent: float(actions[agent] == self.cards[agent]) for agent in actions})
        self.round += 1
        seen, over = self.deal(), dict.fromkeys(self.agents, self.round == self.rounds)
        self.agents = [] if self.round == self.rounds else self.agents
        return seen, rewards, over, dict.fromkeys(over, False), {agent: {} for agent in over}


class Together(Rounds):
    def pay(self, right):
        return dict.fromkeys(right, np.mean([*right.values()]))


class Apart(Rounds):
    """Everyone for themselves, with a sum of 0."""

    def pay(self, right):
        return {agent: own - np.mean([*right.values()]) for agent, own in right.items()}


class Partners(Rounds):
    """Even agents against odd ones."""

    def pay(self, right):
        lead = sum(own * (-1) ** number for number, own in enumerate(right.values()))
        return {agent: lead * (-1) ** number for number, agent in enumerate(right)}


class Chase(Rounds):
    """Two hunters name their cards. The prey sees a number, and steers by an amount to match it."""

    def __init__(self):
        super().__init__(["hunter_0", "prey_0", "hunter_1"])

    def observation_space(self, agent):
        return Box(-1, 1, (1,)) if agent == "prey_0" else Discrete(CARDS)

    action_space = observation_space

    def deal(self):
        return super().deal() | {"prey_0": np.float32([self.cards["prey_0"] - 1])}

    def step(self, actions):
        self.error = abs(actions["prey_0"].item() - (self.cards["prey_0"] - 1))
        seen, rewards, over, never, infos = super().step(actions | {"prey_0": -1})
        return seen, rewards, never, over, infos

    def pay(self, right):
        caught = right["hunter_0"] + right["hunter_1"]
        return {"hunter_0": caught, "hunter_1": caught, "prey_0": -caught - self.error}


class Sacrifice(ParallelEnv):
    """The team scores at the end only if its guard has left at once, which costs the guard."""

    metadata, possible_agents, length = {}, ["agent_0", "agent_1"], 6

    def observation_space(self, agent):
        return Box(0, 9, (2,))

    def action_space(self, agent):
        return Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.time, self.opened = list(self.possible_agents), 0, False
        return self.seen(), {}

    def seen(self):
        return {agent: np.float32([1 + int(agent[-1]), self.time]) for agent in self.agents}

    def step(self, actions):
        leaves = self.time == 0 and actions["agent_0"] == 1
        self.time, self.opened = self.time + 1, self.opened or leaves
        over = self.time == self.length
        rewards = dict.fromkeys(self.agents, 4.0 * (over and self.opened))
        done, seen = dict.fromkeys(self.agents, over), self.seen()
        if leaves:
            rewards["agent_0"], done["agent_0"] = -0.5, True
        self.agents = [agent for agent in self.agents if not done[agent]]
        return seen, rewards, done, dict.fromkeys(done, False), {}


class Crowd(Rounds):
    """Agent n spawns in round n % 4. It lives until it names a wrong card, or for 8 rounds."""

    rounds = 8

    def __init__(self, size=256):
        super().__init__([f"unit_{number}" for number in range(size)])

    def reset(self, seed=None, options=None):
        super().reset(seed)
        self.agents = self.possible_agents[::4]
        return self.deal(), {}

    def step(self, actions):
        assert actions.keys() == {*self.agents}
        rewards = {agent: float(actions[agent] == self.cards[agent]) for agent in actions}
        self.round += 1
        done = {agent: not right or self.round == self.rounds for agent, right in rewards.items()}
        spawned = self.possible_agents[self.round :: 4] if self.round < 4 else []
        self.agents = [agent for agent in actions if not done[agent]] + spawned
        return self.deal(), rewards, done, {}, {}


class Nim(AECEnv):
    """Take one to three of the stones in turn. Whoever takes the last one wins."""

    metadata, possible_agents = {}, ["player_0", "player_1"]

    def observation_space(self, agent):
        return Dict(observation=Discrete(16), action_mask=MultiBinary(3))

    def action_space(self, agent):
        return Discrete(3)

    def observe(self, agent):
        return {"observation": self.stones, "action_mask": np.int8(np.arange(3) < self.stones)}

    def reset(self, seed=None, options=None):
        self.stones = int(np.random.default_rng(seed).integers(9, 16))
        self.agents, self.agent_selection = list(self.possible_agents), "player_0"
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {agent: {} for agent in self.agents}

    def step(self, action):
        if self.terminations[agent := self.agent_selection]:
            return self._was_dead_step(action)
        assert action < self.stones, "an illegal move"
        self.stones -= action + 1
        [self.agent_selection] = {*self.agents} - {agent}
        if not self.stones:
            self.rewards = {agent: 1, self.agent_selection: -1}
            self.terminations = dict.fromkeys(self.agents, True)
        return self._accumulate_rewards()


class Unpaid(Nim):
    def step(self, action):
        super().step(action)
        self.rewards = dict.fromkeys(self.rewards, 0)


class Undying(Nim):
    def _was_dead_step(self, action):
        pass


class Unmasked(Nim):
    """A player without a mask may ask for more stones than there are."""

    free = ("player_0", "player_1")

    def observation_space(self, agent):
        return Discrete(16) if agent in self.free else super().observation_space(agent)

    def observe(self, agent):
        return self.stones if agent in self.free else super().observe(agent)

    def step(self, action):
        free = self.agent_selection in self.free and action is not None
        super().step(min(action, self.stones - 1) if free else action)


class Lopsided(Unmasked):
    free = ("player_0",)


class Generous(Sacrifice):
    """It goes on paying the dead, and keeps them among its agents."""

    def step(self, actions):
        self.agents = [agent for agent in self.agents if agent in actions]
        seen, rewards, done, cut, infos = super().step(actions)
        self.agents = self.agents and list(self.possible_agents)
        return seen, dict.fromkeys(self.possible_agents, rewards["agent_1"]), done, cut, infos

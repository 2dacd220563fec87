"""Small games for `benchmarks.encoders`, written as a user would write them."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

MOVES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])


class Catch(gymnasium.Env[Any, Any]):
    """Ten balls fall, seen as pixels. A caught green one pays 1, and so does a missed red one."""

    observation_space = spaces.Box(0, 255, (64, 64, 3), np.uint8)
    action_space = spaces.Discrete(3)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        self.paddle, self.balls = 32, 0
        self.sky = self.np_random.integers(60, size=(64, 64, 3), dtype=np.uint8)
        self.drop()
        return self.picture(), {}

    def drop(self) -> None:
        self.x, self.y = int(self.np_random.integers(2, 62)), 0
        self.green, self.balls = self.np_random.random() < 0.7, self.balls + 1

    def step(self, action: Any) -> Any:
        self.paddle = min(max(self.paddle + 6 * (action - 1), 6), 58)
        self.y, reward = self.y + 5, 0.0
        if self.y >= 60:
            reward = float((abs(self.x - self.paddle) <= 7) == self.green)
            self.drop()
        return self.picture(), reward, self.balls > 10, False, {}

    def picture(self) -> Any:
        picture = self.sky.copy()
        picture[self.y : self.y + 4, self.x - 2 : self.x + 2, int(self.green)] = 255
        picture[61:, self.paddle - 6 : self.paddle + 6] = 220
        return picture


class Coins(gymnasium.Env[Any, Any]):
    """Walk among 12 to 24 coins and mines for 50 steps. Each is seen by its offset and its worth.

    With `flat`, the same numbers are one list, in which a thing keeps its place.
    """

    MOST = 24
    action_space = spaces.Discrete(4)

    def __init__(self, flat: bool = False) -> None:
        self.flat, thing = flat, spaces.Box(-1, 1, (3,))
        self.observation_space = (
            spaces.Box(-1, 1, (3 * self.MOST,)) if flat else spaces.Sequence(thing, stack=True)
        )

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        count, self.steps = self.np_random.integers(self.MOST // 2, self.MOST + 1), 0
        self.things = self.np_random.uniform(-1, 1, (count, 3)).astype(np.float32)
        self.things[:, 2] = np.sign(self.things[:, 2])
        return self.seen(), {}

    def step(self, action: Any) -> Any:
        things, self.steps = self.things, self.steps + 1
        things[:, :2] = (things[:, :2] - 0.1 * MOVES[action] + 1) % 2 - 1  # the field wraps round
        if (touched := np.abs(things[:, :2]).max(axis=1) < 0.1).any():
            things[touched, :2] = self.np_random.uniform(-1, 1, (touched.sum(), 2))
        return self.seen(), float(things[touched, 2].sum()), False, self.steps == 50, {}

    def seen(self) -> Any:
        if self.flat:
            return np.concatenate(
                [self.things.ravel(), np.zeros(3 * self.MOST - self.things.size, "f")]
            )
        return self.things.copy()


class Lander(gymnasium.Wrapper[Any, Any, Any, Any]):
    """LunarLander, to which a designer adds a day later a flare that has to be fired on a signal.

    A flare on the signal pays 5 and any other costs 1, so a landing earns up to 150 more.
    """

    def __init__(self, flare: bool = False) -> None:
        super().__init__(gymnasium.make("LunarLander-v3"))
        seen, actions = {"state": self.env.observation_space}, {"engine": self.env.action_space}
        if flare:
            seen["signal"], actions["flare"] = spaces.Box(0, 1, (1,)), spaces.Discrete(2)
        self.observation_space, self.action_space = spaces.Dict(seen), spaces.Dict(actions)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        state, info = self.env.reset(seed=seed)
        self.signals = 0
        return self.seen(state), info

    def step(self, action: Any) -> Any:
        state, reward, *rest = self.env.step(action["engine"])
        reward = float(reward) + action.get("flare", 0) * (5 if self.signal else -1)
        return self.seen(state), reward, *rest

    def seen(self, state: Any) -> Any:
        self.signal = self.signals < 30 and self.np_random.random() < 0.15
        self.signals += self.signal
        seen = {"state": state, "signal": np.float32([self.signal])}
        return {name: seen[name] for name in self.observation_space}

"""Gymnasium environments with masks, pictures, lists and things out of sight."""

import gymnasium
import numpy as np
from gymnasium import spaces

LENGTH = 10  # steps of a match, each of which pays 1 for the right action


def game(name):
    return f"game=gym:{__file__}:{name}"


class Quiz(gymnasium.Env):
    """`ask` draws the next observation and its right action."""

    action_space = spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        seen, self.right = self.ask()
        return seen, self.info()

    def step(self, action):
        reward, self.steps = float(action == self.right), self.steps + 1
        seen, self.right = self.ask()
        return seen, reward, self.steps == LENGTH, False, self.info()

    def info(self):
        return {}


class Locked(Quiz):
    """Two of five choices are legal, the higher one pays, and any other is an error."""

    action_space = spaces.Discrete(5)

    def __init__(self, place="info", legal=2):
        self.place, self.legal = place, legal
        self.observation_space = spaces.Box(0, 1, (1,))
        if place == "observation":
            self.observation_space = spaces.Dict(
                observation=self.observation_space, action_mask=spaces.MultiBinary(5)
            )
        if place == "method":
            self.action_masks = lambda: self.mask.astype(bool).tolist()

    def ask(self):
        self.mask = self.np_random.permutation(np.arange(5) < self.legal).astype(np.int8)
        seen = np.zeros(1, np.float32)
        if self.place == "observation":
            seen = {"observation": seen, "action_mask": self.mask}
        return seen, 4 - self.mask[::-1].argmax()

    def info(self):
        late = self.place == "late" and self.steps > 3
        return {"action_mask": self.mask} if self.place == "info" or late else {}

    def step(self, action):
        assert self.mask[action] or self.place == "late", "an illegal choice"
        return super().step(action)


class Spot(Quiz):
    """Is the bright spot in the picture's right half?"""

    def __init__(self, shape=(20, 22, 3), dtype="uint8"):
        self.observation_space = spaces.Box(0, 255, shape, np.dtype(dtype))

    def ask(self):
        space = self.observation_space
        picture = self.np_random.integers(20, size=space.shape).astype(space.dtype)
        row, column = self.np_random.integers(space.shape[:2])
        picture[row, column] = 250
        return picture, column >= space.shape[1] / 2


class Marked(Quiz):
    """Is the one thing of kind 1 to the player's right? All places are absolute."""

    observation_space = spaces.Dict(
        player=spaces.Box(-1, 1, (1,)),
        things=spaces.Sequence(spaces.Dict(x=spaces.Box(-2, 2, (1,)), kind=spaces.Discrete(2))),
        mission=spaces.Text(20),
    )

    def __init__(self, most=3):
        self.most = most

    def ask(self):
        rng = self.np_random
        player, places = rng.uniform(-1, 1), rng.uniform(-2, 2, rng.integers(2, self.most + 1))
        marked = rng.choice(places)
        things = tuple({"x": np.float32([x]), "kind": int(x == marked)} for x in places)
        seen = {"player": np.float32([player]), "things": things, "mission": "dodge"}
        return seen, marked > player


class Recall(Quiz):
    """The cue shows only in a match's first step."""

    observation_space = spaces.Box(-1, 1, (1,))

    def ask(self):
        if not self.steps:
            self.cue = self.np_random.choice([-1, 1])
        return np.float32([self.cue * (not self.steps)]), self.cue > 0


class Growing(Quiz):
    """Name the sign of the cue. With `alarm`, a third choice is right while that is on."""

    def __init__(self, alarm=False):
        inputs = {"cue": spaces.Box(-100, 100, (1,))}
        if alarm:
            inputs["alarm"] = spaces.Box(0, 1e-3, (1,))
        self.observation_space, self.action_space = spaces.Dict(inputs), spaces.Discrete(2 + alarm)

    def ask(self):
        cue = self.np_random.uniform(20, 100) * self.np_random.choice([-1, 1])
        alarm = "alarm" in self.observation_space.spaces and self.np_random.random() < 0.3
        seen = {"cue": np.float32([cue]), "alarm": np.float32([alarm * 1e-3])}
        return {name: seen[name] for name in self.observation_space}, 2 if alarm else cue > 0


class Throw(gymnasium.Env):
    """Pays best for an unbounded amount of 3, beside choice 1."""

    observation_space = spaces.Tuple((spaces.Discrete(2), spaces.Box(0, 1, (2,))))
    action_space = spaces.Dict(hand=spaces.Discrete(2), force=spaces.Box(-np.inf, np.inf, (1,)))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return (0, self.np_random.random(2, np.float32)), {}

    def step(self, action):
        assert self.action_space.contains(action)
        reward = action["hand"] - abs(float(action["force"][0]) - 3)
        return (1, np.zeros(2, np.float32)), reward, True, False, {}

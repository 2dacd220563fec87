"""Chooses the batch, the epochs and the workers that are `auto`, from measured rates.

Early on, many small updates learn most from each step. Later, gradients are noisier and a larger
batch does as well for less time. The learner takes as many passes over it as fit the time in which
the workers play the next one.
"""

import math
import statistics

from rinkside_rl.config.resolution import MAX_FRAGMENT_BYTES
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import given
from rinkside_rl.rollout.messages import Fragment

MIN_BATCH, MAX_BATCH = 512, 2**17
GROWTH = 3.0  # a batch is this times the square root of the steps so far
BATCH_SECONDS = 0.04  # or what one worker plays in this time, as an update has fixed costs
MIN_UPDATES = 250  # in a budget of steps, which the last rule leaves room for
MINIBATCHES = 4
MIN_EPOCHS, MAX_EPOCHS = 2, 8
LEARNING_SECONDS = 30.0  # a small budget of steps may take this long, however fast the game is
MEMORY = 0.7  # the share of a rate that each new measurement keeps


class Sizing:
    def __init__(self, config: RunConfig) -> None:
        self._config, self._ppo, self._budget = config, config.settings.ppo, config.budget
        fitting = MAX_FRAGMENT_BYTES // (8 * config.game.observation_size)
        self._most = min(MAX_BATCH, fitting)
        self.batch = given(self._ppo.batch) or min(MIN_BATCH, fitting)
        self._rates: dict[int, float] = {}  # steps a second, of each worker at work
        self._matches: dict[int, int] = {}
        self._pass_seconds = 0.0  # for one step
        self._told: dict[str, int] = {}

    @property
    def minibatch(self) -> int:
        return given(self._ppo.minibatch) or max(self.batch // MINIBATCHES, 1)

    @property
    def epochs(self) -> int:
        if given(self._ppo.epochs) or not (self._rates and self._pass_seconds):
            return given(self._ppo.epochs) or MAX_EPOCHS
        budget = self._budget
        spare = min(LEARNING_SECONDS, budget.seconds or math.inf) / (budget.steps or math.inf)
        allowed = max(1 / sum(self._rates.values()), spare)
        return min(max(round(allowed / self._pass_seconds), MIN_EPOCHS), MAX_EPOCHS)

    @property
    def usable_workers(self) -> int:
        """How many the learner keeps up with at its fewest epochs. 0 until that is known."""
        if not (self._rates and self._pass_seconds):
            return 0
        capacity = 1 / ((given(self._ppo.epochs) or MIN_EPOCHS) * self._pass_seconds)
        return math.ceil(capacity / statistics.median(self._rates.values()))

    def note_fragment(self, worker: int, fragment: Fragment) -> None:
        if fragment.rate:
            same = self._matches.get(worker) == fragment.matches
            self._rates[worker] = _blend(self._rates.get(worker, 0) * same, fragment.rate)
            self._matches[worker] = fragment.matches
        elif fragment.trouble:
            self._rates.pop(worker, None)

    def note_update(self, passes: int, seconds: float) -> None:
        """`passes` is the batch's size times the epochs."""
        self._pass_seconds = _blend(self._pass_seconds, seconds / passes)

    def grow(self, steps: int) -> None:
        """The batch is a power of two, and does not depend on the number of workers."""
        if not given(self._ppo.batch):
            quick = BATCH_SECONDS * max(self._rates.values(), default=0)
            quick = min(quick, (self._budget.steps or math.inf) / MIN_UPDATES)
            wanted = min(max(GROWTH * steps**0.5, quick, self.batch), self._most)
            self.batch = max(self.batch, 2 ** round(math.log2(wanted)))

    def chosen(self) -> dict[str, int]:
        """The value of each setting that is `auto`. Empty until the rates are known."""
        if not (self._matches and self._pass_seconds):
            return {}
        settings, ppo = self._config.settings, self._ppo
        pairs = {
            "matches_per_worker": (settings.matches_per_worker, max(self._matches.values())),
            "ppo.batch": (ppo.batch, self.batch),
            "ppo.minibatch": (ppo.minibatch, self.minibatch),
            "ppo.epochs": (ppo.epochs, self.epochs),
        }
        return {name: value for name, (own, value) in pairs.items() if not given(own)}

    def news(self) -> list[str]:
        """What was chosen, at first and whenever a value has doubled or halved since."""
        chosen, told = self.chosen(), self._told
        if all(value / 2 < told.get(name, 0) < 2 * value for name, value in chosen.items()):
            return []
        self._told = chosen
        return [f"Chosen by auto: {' '.join(f'{name}={value}' for name, value in chosen.items())}"]


def _blend(old: float, new: float) -> float:
    return MEMORY * old + (1 - MEMORY) * new if old else new

"""PolyPuck played as a rollout worker plays it, but with seeded random actions."""

import contextlib

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.polypuck import GAME
from rinkside_proto import Link
from tests.support.relay import relay

MAX_DELAY_TICKS = 2
ACTION_TABLES = 16  # drawn beforehand, so that a step's cost is not that of the drawing


@contextlib.contextmanager
def polypuck(matches, weather=None, *, realtime=False, **settings):
    """A link to a launched host, through a relay if there is any weather."""
    with contextlib.ExitStack() as stack:
        host = HostProcess(host_command("polypuck"), matches, realtime=realtime)
        address = stack.enter_context(host).address()
        if weather:
            address = stack.enter_context(relay(address, weather))
        yield stack.enter_context(Link(address, token=host.token, wait=60, **settings))


class Worker:
    def __init__(self, link, **options):
        self.env = Env(GAME, link)
        self.observations = np.zeros((link.matches, len(GAME.spaces.observations)), np.float32)
        self.ended = self.env.players.slots
        self._options = options
        self._random = np.random.default_rng(0)
        choices = [len(branch) for branch in GAME.spaces.actions.values()]
        shape = (ACTION_TABLES, link.matches, len(choices))
        self._actions = self._random.integers(choices, size=shape).astype(np.float32)
        self._steps = 0

    def step(self):
        env, count = self.env, len(self.ended)
        if count:
            seeds = self._random.integers(1_000_000, size=count)
            delays = seeds % (MAX_DELAY_TICKS + 1)
            env.begin(self.ended, seeds, "goap", options=self._options, delays=delays)
        self._steps += 1
        env.act(self._actions[self._steps % ACTION_TABLES])
        self.ended = env.step()
        env.observe(self.observations)

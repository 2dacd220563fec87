"""A rollout worker's job: keep a game going, replace it if it fails, and answer each request."""

import dataclasses
from collections.abc import Callable

import numpy as np

from rinkside_envs.connection import Connection
from rinkside_envs.env import Env
from rinkside_envs.game import Players
from rinkside_proto import Link, LinkError
from rinkside_rl.rollout.collector import Collector
from rinkside_rl.rollout.messages import Assignment, Fragment


class Sampler:
    """Serves one run after another, and keeps its game for as long as they can share it."""

    def __init__(self, worker: int, players: Callable[[Link], Players] | None = None) -> None:
        """`players` chooses the seats that learn. By default there is one in each match."""
        self._worker, self._players = worker, players
        self._connection: Connection | None = None
        self._collector: Collector | None = None
        self._warned: set[str] = set()

    def sample(self, assignment: Assignment, request: int) -> Fragment:
        """Play `ppo.horizon` steps, or as many as the game lasts."""
        connection, config = self._connection_for(assignment), assignment.config
        fragment, steps = Fragment(assignment.run, assignment.version), config.horizon
        traffic = dataclasses.replace(connection.traffic)
        try:
            if not (self._collector and self._collector.run == assignment.run):
                steps = 1  # starts the matches, and tells the run at once that this worker is up
                link = self._collector.env.link if self._collector else connection.open()
                env = Env(assignment.game, link, self._players(link) if self._players else None)
                seed = (config.seed, self._worker, assignment.version, request)
                self._collector = Collector(env, assignment, np.random.default_rng(seed))
            self._collector.fill(fragment, assignment, steps)
        except LinkError as error:
            if self._collector:
                self._collector.abandon(fragment)
            self._collector, fragment.trouble = None, str(error)
            connection.fail(error)
        for warning in set(connection.warnings) - self._warned:
            self._warned.add(warning)
            print(warning)
        for name, total in dataclasses.asdict(connection.traffic).items():
            fragment.totals[name] = total - getattr(traffic, name)
        return fragment

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._collector = None

    def _connection_for(self, assignment: Assignment) -> Connection:
        endpoints = assignment.config.endpoints
        endpoint = endpoints[self._worker % len(endpoints)]
        if not (self._connection and self._connection.endpoint == endpoint):
            self.close()
            self._connection = Connection(endpoint)
        return self._connection

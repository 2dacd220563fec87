"""A rollout worker's job: keep a game going, replace it if it fails, and answer each request."""

import dataclasses
import time

import numpy as np

from rinkside_envs.connection import Connection
from rinkside_envs.env import Env
from rinkside_proto import LinkError
from rinkside_rl.rollout.collector import Collector
from rinkside_rl.rollout.fragment_shape import choose_horizon, choose_matches
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.self_play import fewest_matches, learning_players

QUICK_LAUNCH_SECONDS = 5.0
PROCESSES = 4  # of a game that holds one match in each; they keep a worker's two cores busy


class Sampler:
    """Serves one run after another, and keeps its game for as long as they can share it."""

    def __init__(self, worker: int) -> None:
        self._worker = worker
        self._connection: Connection | None = None
        self._collector: Collector | None = None
        self._warned: set[str] = set()
        self._rate = 0.0  # of its game, as last measured
        self._relaunch_at = 0.0  # a game that loads slowly first plays for as long as that took

    def sample(self, assignment: Assignment, request: int) -> Fragment:
        """Play a fragment, or as many steps as the game lasts."""
        connection = self._connection_for(assignment)
        fragment = Fragment(assignment.run, assignment.version)
        traffic = dataclasses.replace(connection.traffic)
        try:
            if self._collector and self._collector.suits(assignment):
                self._play(self._collector, fragment, assignment)
            else:
                self._start(connection, fragment, assignment, request)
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

    def _start(
        self, connection: Connection, fragment: Fragment, assignment: Assignment, request: int
    ) -> None:
        """One step starts the matches, and tells the run at once that this worker is up."""
        started, kept = time.monotonic(), self._collector
        link = kept.env.link if kept else connection.open()
        env = Env(assignment.game, link, learning_players(link, assignment))
        seed = (assignment.config.seed, self._worker, assignment.version, request)
        self._collector = Collector(env, assignment, np.random.default_rng(seed))
        self._collector.fill(fragment, assignment, 1)
        if not kept:
            now = time.monotonic()
            self._relaunch_at = now + (now - started) - QUICK_LAUNCH_SECONDS

    def _play(self, collector: Collector, fragment: Fragment, assignment: Assignment) -> None:
        started, env = time.monotonic(), collector.env
        collector.fill(fragment, assignment, choose_horizon(assignment, env.size))
        if size := sum(batch.size for batch in fragment.batches):
            self._rate = fragment.rate = size / (time.monotonic() - started)
            fragment.matches, fragment.players = len(env.slots), env.size

    def _connection_for(self, assignment: Assignment) -> Connection:
        endpoints = assignment.config.endpoints
        endpoint, playing = endpoints[self._worker % len(endpoints)], 0
        processes = max(PROCESSES, fewest_matches(assignment))
        endpoint = dataclasses.replace(endpoint, processes=processes)
        now = self._connection and self._connection.endpoint
        if now and dataclasses.replace(now, matches=endpoint.matches) == endpoint:
            playing = now.matches
        if not endpoint.address:  # a running host has the matches that it has
            rate = self._rate if playing and time.monotonic() >= self._relaunch_at else 0
            matches = choose_matches(assignment, playing, rate)
            if playing and self._connection and self._connection.is_grouped:
                matches = playing
            endpoint = dataclasses.replace(endpoint, matches=matches)
        if not self._connection or now != endpoint:
            self.close()
            self._connection = Connection(endpoint)
        return self._connection

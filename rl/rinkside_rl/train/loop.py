"""The training loop: assign, sample, queue, update, report."""

import copy
import logging
import math
import secrets
import threading
from dataclasses import replace
from pathlib import Path

from rinkside_proto.errors import UserError
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import given
from rinkside_rl.evaluation.awake_clock import awake_seconds
from rinkside_rl.metrics.event_writer import EventWriter
from rinkside_rl.metrics.recent_matches import RecentMatches
from rinkside_rl.metrics.reporter import Report, Reporter
from rinkside_rl.model.network import new_policy
from rinkside_rl.model.policy import Policy, design_of
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Update
from rinkside_rl.rollout.league import League
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.results import Totals
from rinkside_rl.storage.checkpoint import Checkpoint, Progress
from rinkside_rl.train.backend import Backend, Lost
from rinkside_rl.train.batch_queue import BatchQueue
from rinkside_rl.train.demonstrations import imitated, imitation_weight, recorded_batches
from rinkside_rl.train.first_policy import first_policy
from rinkside_rl.train.sizing import Sizing
from rinkside_rl.train.sparsity import Sparsity
from rinkside_rl.train.worker_health import WorkerHealth

MAX_DIVERGED = 5  # updates in a row

log = logging.getLogger(__name__)


class Loop:
    """It holds the state after the last update, so a lost worker or learner takes nothing along."""

    def __init__(
        self, config: RunConfig, backend: Backend, folder: Path, start: Checkpoint | None = None
    ) -> None:
        settings, game = config.settings, config.game
        design = design_of(settings, game)
        start = start or Checkpoint(new_policy(game, settings.model, settings.seed, **design))
        start = replace(start, policy=first_policy(start.policy, settings, game))
        self._recorded = recorded_batches(settings, game, start.policy)
        self.has_imitated = bool(self._recorded) and not start.policy.metadata.steps
        if self.has_imitated:
            start = replace(start, policy=imitated(start.policy, self._recorded, settings))
        self.config, self.backend = config, backend
        self.policy = start.policy.changed(settings=settings.model_dump(mode="json"))
        self.updates = start.progress.updates
        self.league = League(config.stages, settings.league, settings.seed, game, start)
        self.sizing = Sizing(config)
        self.sizing.grow(self.steps)
        self.queue = BatchQueue(config.rollout.max_seconds)
        self.workers = WorkerHealth()
        events = EventWriter(folder, self.steps)
        self.reporter = Reporter(game, self.league, events, self.policy.metadata)
        self._recent = RecentMatches(start.policy.metadata.experience)
        self._optimizer, self._seconds_before = start.optimizer, start.progress.seconds
        self._sparsity = Sparsity()
        self._run = secrets.randbits(63)
        self._started_at: float | None = None
        self._diverged = 0
        self._changing = threading.Lock()  # an interruption takes its checkpoint from a thread
        backend.begin(start.policy, start.optimizer, config.rollout.precision, self._recorded)
        backend.assign(self.assignment())

    @property
    def steps(self) -> int:
        return self.policy.metadata.steps

    @property
    def seconds(self) -> float:
        """Since the first worker answered or died."""
        return 0.0 if self._started_at is None else awake_seconds() - self._started_at

    @property
    def progress(self) -> float:
        """Through the schedules, from 0 to 1. A resume gets `stop.seconds` anew."""
        if steps := given(self.config.settings.ppo.decay_steps):
            return self.steps / steps
        budget, before = self.config.budget, self._seconds_before
        by_clock = (before + self.seconds) / (before + (budget.seconds or math.inf))
        return max(self.steps / (budget.steps or math.inf), by_clock)

    def step(self) -> None:
        """Collect what is ready, and update if that is enough. The workers sample meanwhile."""
        backend, realtime = self.backend, self.workers.realtime
        backend.request(realtime)
        for worker, fragment in backend.collect():
            if fragment.run == self._run:
                with self._changing:
                    self._receive(worker, fragment)
        if self._started_at is None and backend.status.down:
            self._started_at = awake_seconds()
        if batches := self.queue.ready(self.sizing.batch, self.updates, self.seconds, realtime):
            backend.request(realtime)
            sizing, settings = self.sizing, self._hyperparameters()
            answer = backend.update(batches, settings, self.steps)
            if isinstance(answer, Lost):
                self.queue.drop(answer.indices)
                self.reporter.totals["fragments_dropped"] += len(answer.indices)
            else:
                with self._changing:
                    self._apply(answer, sum(batch.steps for batch in batches))
                passes = settings.epochs * sum(batch.size for batch in batches)
                sizing.note_update(passes, answer.seconds)
                sizing.grow(self.steps)
                backend.assign(self.assignment())
                backend.allow_workers(sizing.usable_workers)
            backend.request(realtime, ahead=True)

    def report(self, last: bool = False) -> Report:
        workers = sum(self.backend.status.workers.values())
        if self.config.stop == self.config.budget:  # a sweep has too many trials to tell of each
            self.reporter.messages += self.sizing.news()
        return self.reporter.report(self.steps, self.seconds, workers, self.workers.lines(), last)

    def assignment(self) -> Assignment:
        config, policy, league = self.config, self.policy.changed(settings={}), self.league
        return Assignment(
            self._run,
            config.game,
            config.rollout,
            policy,
            self.updates,
            league.state.stage,
            *league.lineup(),
            math.ceil(self.sizing.batch / max(self.backend.workers, 1)),
            min(self._hyperparameters().exploration, 1),
        )

    def checkpoint(self) -> Checkpoint:
        seconds, league = self._seconds_before + self.seconds, self.league
        with self._changing:
            progress = Progress(self.updates, seconds, copy.deepcopy(league.state))
            pool = {name: policy.weights for name, policy in league.pool.items()}
            return Checkpoint(self.policy, self._optimizer, progress, pool)

    def _hyperparameters(self) -> Hyperparameters:
        ppo, sizing, sparsity = self.config.settings.ppo, self.sizing, self._sparsity.share
        state = self.progress, sparsity, self._recent.time_limit
        settings = Hyperparameters.of(ppo, sizing.epochs, sizing.minibatch, *state)
        return settings._replace(imitation=imitation_weight(self._recorded, self.steps, state[0]))

    def _receive(self, worker: int, fragment: Fragment) -> None:
        if self._started_at is None:
            self._started_at = awake_seconds()
        self.reporter.add(fragment)
        self.workers.note(worker, fragment)
        self.sizing.note_fragment(worker, fragment)
        self.league.record(fragment.results)
        self._recent.add(fragment)
        self._sparsity.add(fragment)
        if fragment.batches:
            counts = self.queue.add(worker, fragment.batches, fragment.version, self.updates)
            self.reporter.totals.add(counts)

    def _apply(self, update: Update, steps: int) -> None:
        totals = self.reporter.totals
        totals["seconds_learning"] += update.seconds
        self.queue.empty(self.seconds)
        if update.health is None:
            log.warning("an update went infinite and was undone")
            totals["updates_undone"] += 1
            self._diverged += 1
            if self._diverged >= MAX_DIVERGED:
                raise UserError(
                    f"{MAX_DIVERGED} updates in a row went infinite and were undone; lower ppo.lr, "
                    "and check the task for huge or NaN observations and rewards"
                )
            return
        experience = self._recent.experience(self.league.conditions)
        metadata = replace(self.policy.metadata, steps=self.steps + steps, experience=experience)
        self.policy, self._optimizer = Policy(metadata, update.weights), update.optimizer
        self.updates, self._diverged = self.updates + 1, 0
        health = {f"ppo/{name}": value for name, value in update.health.items()}
        totals.add(Totals(health, updates=1, steps=steps))
        self.league.advance(self.policy)

"""A rollout worker's job: keep a game going, and play fragments of it. Imports no Ray."""

import dataclasses
import time

import numpy as np
import torch

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Floats, Ints
from rinkside_envs.venue import Venue
from rinkside_proto import End, LinkError
from rinkside_proto.errors import UserError
from rinkside_rl.actor import Actor
from rinkside_rl.batch import Assignment, Fragment, Result, Sums
from rinkside_rl.controllers import PolicyController
from rinkside_rl.evaluation import FIRST_EXAM_SEED
from rinkside_rl.habits import Habits
from rinkside_rl.network import uses_bf16
from rinkside_rl.rollout import Rollout
from rinkside_rl.stagger import Stagger

# Starting matches costs much the same however few they are. So ended ones wait for company, until
# they have missed this share of one step of all the slots.
IDLE_SHARE = 1 / 32


class Sampler:
    """Serves one run after another, and keeps its game for as long as they can share it."""

    def __init__(self, worker: int) -> None:
        self._worker = worker
        self._venue: Venue | None = None
        self._play: _Play | None = None
        self._warned: set[str] = set()

    def sample(self, assignment: Assignment, request: int) -> Fragment:
        """Play `ppo.horizon` steps, or as many as the game lasts."""
        venue = self._venue_for(assignment)
        fragment = Fragment(assignment.run, assignment.version)
        traffic = dataclasses.replace(venue.traffic)
        steps = assignment.settings.ppo.horizon
        try:
            if not (self._play and self._play.run == assignment.run):
                steps = 1  # starts the matches, and tells the run at once that this worker is up
                link = self._play.env.link if self._play else venue.open()
                entropy = (assignment.settings.seed, self._worker, assignment.version, request)
                self._play = _Play(Env(assignment.game, link), assignment, entropy)
            self._play.fill(fragment, assignment, steps)
        except LinkError as error:
            if self._play:
                self._play.record_ended(fragment)
                fragment.sums["matches_cut"] += np.count_nonzero(self._play.env.end == End.RUNNING)
                fragment.sums["links_lost"] += 1
            self._play = None
            fragment.trouble = str(error)
            venue.fail(error)
        for warning in set(venue.warnings) - self._warned:
            self._warned.add(warning)
            print(warning)
        for name, total in dataclasses.asdict(venue.traffic).items():
            fragment.sums[name] = total - getattr(traffic, name)
        return fragment

    def close(self) -> None:
        if self._venue:
            self._venue.close()
        self._venue = self._play = None

    def _venue_for(self, assignment: Assignment) -> Venue:
        where = assignment.places[self._worker % len(assignment.places)]
        if not (self._venue and self._venue.where == where):
            self.close()
            self._venue = Venue(where)
        return self._venue


class _Play:
    """One run's matches on one link."""

    def __init__(self, env: Env, assignment: Assignment, entropy: tuple[int, ...]) -> None:
        self.env = env
        self.run = assignment.run
        self._assignment = assignment
        self._random = np.random.default_rng(entropy)
        bf16 = uses_bf16(assignment.settings.model.precision, torch.device("cpu"))
        self._actor = Actor(assignment.policy, bf16)
        horizon, spaces = assignment.settings.ppo.horizon, assignment.policy.about.spaces
        self._rollout = Rollout(horizon, env.size, spaces, self._actor)
        self._rivals: dict[str, PolicyController] = {}
        self._opponents = np.empty(env.size, object)  # each slot's, by name
        self._stages = np.zeros(env.size, np.int64)
        self._lengths = np.zeros(env.size, np.int64)
        self._step_count = 0
        self._began_at = np.zeros(env.size, np.int64)
        self._stagger = Stagger(horizon, self._random)
        self._ended: list[int] = []  # slots that wait for their next match
        self._idle_steps = 0  # that they have waited, together
        self._take(assignment)
        self._begin(env.players.slots)

    def fill(self, fragment: Fragment, assignment: Assignment, steps: int) -> None:
        """Play into the fragment. If the link fails, it still gets the steps played until then."""
        self._take(assignment)
        settings, rollout = assignment.settings, self._rollout
        fragment.realtime = self.env.link.realtime
        watch = _Stopwatch(fragment.sums)
        noise = self._actor.noise(self._random, steps + 1, self.env.size)
        watch.lap("seconds_policy")
        t, until = 0, time.monotonic() + assignment.max_seconds
        try:
            for t in range(steps + 1):
                actions = self._decide(t, noise[:, t], watch)
                if t == steps or (t and time.monotonic() > until):
                    break
                self._step(actions, fragment, watch)
                rollout.rewards[t] = self.env.terms @ self._weights
        finally:
            if batch := rollout.batch(t, settings.ppo):
                fragment.batch = batch
                fragment.habits = Habits.of(batch, assignment.game, self._random)
            watch.lap("seconds_task")

    def _decide(self, t: int, noise: Floats, watch: _Stopwatch) -> Floats:
        rollout, actor = self._rollout, self._actor
        inputs = rollout.observe(t, self.env)
        watch.lap("seconds_task")
        rollout.outputs[:, t] = outputs = actor.network.forward(inputs).numpy()
        rollout.actions[t] = actions = actor.choose(outputs + noise)
        watch.lap("seconds_policy")
        return actor.playable(actions)

    def _step(self, actions: Floats, fragment: Fragment, watch: _Stopwatch) -> None:
        self._lengths += self.env.acting
        self.env.act(actions)
        watch.lap("seconds_task")
        ended = self.env.step()
        watch.lap("seconds_game")
        self._step_count += 1
        if len(ended):
            length = self._step_count - int(self._began_at[ended].min())
            fragment.longest = max(fragment.longest, length)
        if len(cut := self._stagger.due(ended, self.env)):
            self.env.give_up(cut)
            self._begin(cut)
        self._ended += ended.tolist()
        self._idle_steps += len(self._ended)
        if self._idle_steps > IDLE_SHARE * self.env.size:
            self._begin(self.record_ended(fragment))

    def _take(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._actor.network.load(assignment.policy.weights)
        rewards = assignment.settings.rewards
        self._weights = np.array([rewards[term] for term in assignment.game.rewards], np.float32)
        if assignment.rivals and len(self.env.link.seats) < assignment.game.info.seats:
            raise UserError("playing against a policy needs every seat of the host")
        known, self._rivals = self._rivals, {}
        for name, policy in assignment.rivals.items():
            seed = int(self._random.integers(2**63))
            self._rivals[name] = known.get(name) or PolicyController(
                policy, assignment.game, 1.0, seed
            )

    def _begin(self, slots: Ints) -> None:
        settings, mix = self._assignment.settings, self._assignment.opponents
        info = self.env.link.game
        options = {**settings.options, **self._assignment.game.training_options}
        steps = self._assignment.policy.about.steps
        max_delay = int(settings.link.delay_at(steps) * info.decision_ticks)
        picks = (
            self._random.choice(len(mix), len(slots), p=list(mix.values())) if len(mix) > 1 else 0
        )
        self._lengths[slots], self._stages[slots] = 0, self._assignment.stage
        self._began_at[slots] = self._step_count
        for pick, name in enumerate(mix):
            chosen = slots[np.broadcast_to(picks == pick, slots.shape)]
            if len(chosen):
                self._opponents[chosen] = name
                opponent: Contestant | None = name if name in info.bots else self._rivals.get(name)
                seeds = self._random.integers(FIRST_EXAM_SEED, size=len(chosen))
                delays = self._random.integers(max_delay + 1, size=len(chosen))
                self.env.begin(chosen, seeds, opponent, options=options, delays=delays)

    def record_ended(self, fragment: Fragment) -> Ints:
        """Count the matches that have ended since the last call. Returns their slots."""
        env, sums, slots = self.env, fragment.sums, np.array(self._ended, np.int32)
        self._ended, self._idle_steps = [], 0
        sums["matches"] += len(slots)
        sums["matches_cut"] += np.count_nonzero(env.end[slots] == End.CUT)
        sums["match_steps"] += int(self._lengths[slots].sum())
        sums["matches_with_winner"] += (env.link.board["seats"]["result"][slots] > 0).any(1).sum()
        outcomes = env.results(slots).astype(int).tolist()
        fragment.results.update(
            map(Result, self._opponents[slots], self._stages[slots].tolist(), outcomes, strict=True)
        )
        totals = env.totals[slots]
        for returned, terms in zip((totals @ self._weights).tolist(), totals.tolist(), strict=True):
            sums["return"] += returned
            sums["return_squared"] += returned**2
            for term, total in zip(self._assignment.game.rewards, terms, strict=True):
                sums[f"term/{term}"] += total
                sums[f"size/{term}"] += abs(total)
                sums[f"paid/{term}"] += total > 0
        return slots


class _Stopwatch:
    def __init__(self, sums: Sums) -> None:
        self._sums = sums
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        now = time.perf_counter()
        self._sums[name] += now - self._last
        self._last = now

"""Plays one run's matches on one link, step by step, into fragments."""

import time

import numpy as np
import torch

from rinkside_envs.env import Env
from rinkside_envs.game import Floats, Ints
from rinkside_proto import End
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.precision import uses_bf16
from rinkside_rl.rollout.action_statistics import ActionStatistics
from rinkside_rl.rollout.buffer import RolloutBuffer
from rinkside_rl.rollout.controllers import PolicyController
from rinkside_rl.rollout.exploration import hold_noise
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.results import Result, Totals
from rinkside_rl.rollout.stagger import Stagger

EXAM_SEEDS = 1_000_000
FIRST_EXAM_SEED = MAX_WHOLE_NUMBER - EXAM_SEEDS  # training stays below it
# Starting matches costs much the same however few they are. So ended ones wait for company, until
# they have missed this share of one step of all the slots.
IDLE_SHARE = 1 / 32


class Collector:
    def __init__(self, env: Env, assignment: Assignment, rng: np.random.Generator) -> None:
        self.env, self.run, self._rng = env, assignment.run, rng
        config, slots = assignment.config, len(env.slots)
        bf16 = uses_bf16(config.precision, torch.device("cpu"))
        self._inference = Inference(assignment.policy, bf16)
        memory = np.zeros((env.size, self._inference.spec.memory), np.float32)
        self._buffer = RolloutBuffer(1, env, self._inference, memory)
        self._stagger = Stagger(config.usual_horizon, rng)
        self._rivals: dict[str, PolicyController] = {}
        self._opponents = np.empty(slots, object)  # of each slot's match, as are the next two
        self._stages, self._began_at = np.zeros((2, slots), np.int64)
        self._decisions = np.zeros(env.size, np.int64)  # of each player, in its match
        self._ended: list[int] = []  # slots that wait for their next match
        self._steps = self._idle_steps = 0  # the latter is what they have waited, together
        self._take(assignment)
        self._begin(env.slots)

    def fill(self, fragment: Fragment, assignment: Assignment, steps: int) -> None:
        """Play into the fragment. If the link fails, it still gets the steps played until then."""
        self._take(assignment)
        fragment.realtime, watch = self.env.link.realtime, _Stopwatch(fragment.totals)
        if steps != self._buffer.horizon:
            self._buffer = RolloutBuffer(steps, self.env, self._inference, self._buffer.memory)
        noise = self._inference.noise(self._rng, steps, self.env.size)
        hold_noise(noise, assignment.exploring, self._rng)
        watch.lap("seconds_policy")
        t, until = 0, time.monotonic() + assignment.config.max_seconds
        try:
            for t in range(steps + 1):
                observations = self._buffer.observe(t)
                watch.lap("seconds_task")
                if t == steps or (t and time.monotonic() > until):
                    break
                outputs = self._buffer.evaluate(t, observations)
                self._buffer.actions[t] = actions = self._inference.choose(outputs + noise[:, t])
                watch.lap("seconds_policy")
                self._step(self._inference.playable(actions), fragment, watch)
                self._buffer.rewards[t] = self.env.rewards
        finally:
            if batch := self._buffer.batch(t):
                fragment.batch = batch
                fragment.totals["steps_paid"] += int(np.count_nonzero(batch.rewards > 0))
                fragment.actions = ActionStatistics.of(batch, assignment.game, self._rng)
            watch.lap("seconds_task")

    def abandon(self, fragment: Fragment) -> None:
        """Count what the loss of the link has cost."""
        self._record_ended(fragment)
        running = np.count_nonzero(self.env.end == End.RUNNING)
        fragment.totals.add(Totals(matches_cut=int(running), links_lost=1))

    def _step(self, actions: Floats, fragment: Fragment, watch: _Stopwatch) -> None:
        self._decisions += self.env.acting
        self.env.act(actions)
        watch.lap("seconds_task")
        ended = self.env.step()
        watch.lap("seconds_game")
        self._steps += 1
        if len(ended):
            fragment.longest = max(fragment.longest, self._steps - int(self._began_at[ended].min()))
        if len(cut := self._stagger.due(ended, self.env)):
            self.env.give_up(cut)
            self._begin(cut)
        self._ended += ended.tolist()
        self._idle_steps += len(self._ended)
        if self._idle_steps > IDLE_SHARE * len(self.env.slots):
            self._begin(self._record_ended(fragment))

    def _take(self, assignment: Assignment) -> None:
        self._assignment, game = assignment, assignment.game
        self._inference.network.load(assignment.policy.weights)
        self.env.weights = game.weights(assignment.conditions.rewards)
        if assignment.rivals and len(self.env.link.seats) < game.info.seats:
            raise UserError("playing against a policy needs every seat of the host")
        self._rivals = {
            name: self._rivals.get(name)
            or PolicyController(policy, game, 1.0, int(self._rng.integers(2**63)))
            for name, policy in assignment.rivals.items()
        }

    def _begin(self, slots: Ints) -> None:
        assignment, info, rng = self._assignment, self.env.link.game, self._rng
        mix = assignment.conditions.opponents
        options = {**assignment.conditions.options, **assignment.game.training_options}
        delay = assignment.config.link.delay_at(assignment.policy.metadata.steps)
        picks = rng.choice(len(mix), len(slots), p=list(mix.values())) if len(mix) > 1 else 0
        self._stages[slots], self._began_at[slots] = assignment.stage, self._steps
        self._decisions[self.env.rows_in(slots)] = 0
        for pick, name in enumerate(mix):
            if len(chosen := slots[np.broadcast_to(picks == pick, slots.shape)]):
                self._opponents[chosen] = name
                opponent = name if name in info.bots else self._rivals.get(name)
                seeds = rng.integers(FIRST_EXAM_SEED, size=len(chosen))
                delays = rng.integers(int(delay * info.decision_ticks) + 1, size=len(chosen))
                self.env.begin(chosen, seeds, opponent, options=options, delays=delays)

    def _record_ended(self, fragment: Fragment) -> Ints:
        """Count each player's match that has ended since the last call. Returns their slots."""
        env, ended = self.env, np.array(self._ended, np.int32)
        self._ended, self._idle_steps = [], 0
        rows = env.rows_in(ended)
        slots, outcomes = env.players.slots[rows], env.results(rows).astype(int).tolist()
        stages, returns = self._stages[slots].tolist(), env.returns[rows].astype(float)
        fragment.results.update(map(Result, self._opponents[slots], stages, outcomes, strict=True))
        totals, terms = fragment.totals, env.totals[rows].astype(float)
        totals["matches"] += len(rows)
        totals["matches_cut"] += int(np.count_nonzero(env.end[rows] == End.CUT.value))
        totals["matches_with_winner"] += int(
            (env.link.board["seats"]["result"][slots] > 0).any(1).sum()
        )
        totals["match_steps"] += int(self._decisions[rows].sum())
        totals["return"] += float(returns.sum())
        totals["return_squared"] += float(returns @ returns)
        for kind, values in {"term": terms, "size": abs(terms), "paid": terms > 0}.items():
            for term, total in zip(
                self._assignment.game.rewards, values.sum(0).tolist(), strict=True
            ):
                totals[f"{kind}/{term}"] += total
        return ended


class _Stopwatch:
    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        now = time.perf_counter()
        self._totals[name] += now - self._last
        self._last = now

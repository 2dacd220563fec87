"""Plays one run's matches on one link, step by step, into fragments."""

import time

import numpy as np
import torch

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Floats, Ints
from rinkside_proto import End
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_rl.config.resolution import NOBODY
from rinkside_rl.config.settings import SELF
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.precision import uses_bf16
from rinkside_rl.rollout.action_statistics import ActionStatistics
from rinkside_rl.rollout.buffer import RolloutBuffer
from rinkside_rl.rollout.controllers import beside, contestant_for, fixed_contestants
from rinkside_rl.rollout.exploration import hold_noise
from rinkside_rl.rollout.match_totals import MatchTotals
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.results import Result, Totals
from rinkside_rl.rollout.self_play import mirror_slots, other_opponents
from rinkside_rl.rollout.slider_draws import SliderDraws
from rinkside_rl.rollout.stagger import Stagger

EXAM_SEEDS = 1_000_000
FIRST_EXAM_SEED = MAX_WHOLE_NUMBER - EXAM_SEEDS  # training stays below it
# Starting matches costs much the same however few they are. So ended ones wait for company, until
# they have missed this share of one step of all the slots.
IDLE_SHARE = 1 / 32


class Collector:
    """The environment's rows are the players that learn."""

    def __init__(self, env: Env, assignment: Assignment, rng: np.random.Generator) -> None:
        self.env, self._rng = env, rng
        self._run, slots = assignment.run, len(env.slots)
        self._mirrored = mirror_slots(assignment.conditions.opponents, slots)
        bf16 = uses_bf16(assignment.config.precision, torch.device("cpu"))
        self._buffers = {}
        self._sliders = SliderDraws(env, assignment.policy.metadata.sliders, rng)
        for role, own in env.roles.items():
            policy, sliders = assignment.policy.by_role[role], self._sliders.values[own.rows]
            state = np.zeros((len(sliders), policy.metadata.state_width), np.float32)
            inference = Inference(policy, bf16)
            self._buffers[role] = RolloutBuffer(1, env, role, inference, state, sliders)
        self._stagger = Stagger(assignment.config.usual_horizon, rng)
        self._totals = MatchTotals(env)
        self._fixed = fixed_contestants(assignment.policy, env.game, 1.0, self._seed())
        self._rivals: dict[str, Contestant] = {}
        self._opponents = np.empty(slots, object)  # of each slot's match, as are the next two
        self._stages, self._began_at = np.zeros((2, slots), np.int64)
        self._decisions = np.zeros(env.size, np.int64)  # of each player, in its match
        self._ended: list[int] = []  # slots that wait for their next match
        self._steps = self._idle_steps = 0  # the latter is what they have waited, together
        self._take(assignment)
        self._begin(env.slots)

    def suits(self, assignment: Assignment) -> bool:
        """Whether that needs the same rows, for the same run."""
        mirrored = mirror_slots(assignment.conditions.opponents, len(self.env.slots))
        return (assignment.run, mirrored) == (self._run, self._mirrored)

    def fill(self, fragment: Fragment, assignment: Assignment, steps: int) -> None:
        """Play into the fragment. If the link fails, it still gets the steps played until then."""
        self._take(assignment)
        fragment.realtime, watch = self.env.link.realtime, _Stopwatch(fragment.totals)
        buffers, noise = self._buffers, self._prepare_buffers(steps)
        watch.lap("seconds_policy")
        t, until = 0, time.monotonic() + assignment.config.max_seconds
        try:
            for t in range(steps + 1):
                for buffer in buffers.values():
                    buffer.observe(t)
                watch.lap("seconds_task")
                if t == steps or (t and time.monotonic() > until):
                    break
                actions = {role: own.choose(t, noise[role][:, t]) for role, own in buffers.items()}
                watch.lap("seconds_policy")
                self._step(actions, fragment, watch)
                rewards = self.env.rewards
                for buffer in buffers.values():
                    buffer.reward(t, rewards)
        finally:
            for batch in filter(None, (buffer.batch(t) for buffer in buffers.values())):
                game = assignment.game.by_role[batch.role]
                fragment.batches.append(batch)
                fragment.totals["steps_paid"] += int(np.count_nonzero(batch.rewards > 0))
                fragment.actions.append(ActionStatistics.of(batch, game, self._rng))
            watch.lap("seconds_task")

    def abandon(self, fragment: Fragment) -> None:
        """Count what the loss of the link has cost."""
        self._record_ended(fragment)
        running = np.count_nonzero(self.env.match_end == End.RUNNING)
        fragment.totals.add(Totals(matches_cut=int(running), links_lost=1))

    def _prepare_buffers(self, steps: int) -> dict[str, Floats]:
        """Returns each role's noise for a fragment of so many steps."""
        noise = {}
        for role, own in self._buffers.items():
            if steps != own.horizon:
                self._buffers[role] = RolloutBuffer(
                    steps, self.env, role, own.inference, own.state, own.sliders
                )
            noise[role] = own.inference.noise(self._rng, steps, len(own.state))
            hold_noise(noise[role], self._assignment.exploring, self._rng)
        return noise

    def _step(self, actions: dict[str, Floats], fragment: Fragment, watch: _Stopwatch) -> None:
        self._decisions += self.env.acting
        for role, own in actions.items():
            self.env.act(own, role)
        watch.lap("seconds_task")
        ended = self.env.step()
        watch.lap("seconds_game")
        self._sliders.after_step()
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
        for role, policy in assignment.policy.trained.items():
            if role in self._buffers:
                self._buffers[role].inference.network.load(policy.weights)
        self._sliders.weigh(game.weights(assignment.conditions.rewards))
        self._mix = other_opponents(assignment.conditions.opponents, len(self.env.slots))
        players = {name: assignment.rivals.get(name, name) for name in self._mix if name != NOBODY}
        self._rivals = {
            name: self._rivals.get(name) or contestant_for(player, game, 1.0, self._seed())
            for name, player in players.items()
        }
        if self._rivals.keys() - game.info.bots and len(self.env.link.seats) < game.info.seats:
            raise UserError("playing against a policy needs every seat of the host")

    def _begin(self, slots: Ints) -> None:
        assignment, info, rng, mix = self._assignment, self.env.link.game, self._rng, self._mix
        options = {**assignment.conditions.options, **assignment.game.training_options}
        delay = assignment.config.link.delay_at(assignment.policy.metadata.steps)
        picks = rng.choice(len(mix), len(slots), p=list(mix.values())) if len(mix) > 1 else 0
        picks = np.where(slots < self._mirrored, len(mix), picks)
        self._stages[slots], self._began_at[slots] = assignment.stage, self._steps
        self._decisions[self.env.rows_in(slots)] = 0
        self._sliders.request(slots)
        for pick, name in enumerate((*mix, SELF)):
            if len(chosen := slots[picks == pick]):
                self._opponents[chosen] = name
                others = beside(self._fixed, self._rivals.get(name), assignment.game)
                seeds = rng.integers(FIRST_EXAM_SEED, size=len(chosen))
                delays = rng.integers(int(delay * info.decision_ticks) + 1, size=len(chosen))
                self.env.begin(chosen, seeds, others, options=options, delays=delays)

    def _record_ended(self, fragment: Fragment) -> Ints:
        """Count each match that has ended since the last call. Returns their slots."""
        env, ended = self.env, np.array(self._ended, np.int32)
        self._ended, self._idle_steps = [], 0
        if len(ended):
            results, _, points = env.standings(ended)
            columns = self._opponents[ended], self._stages[ended], results.astype(int), points
            fragment.results.update(map(Result, *(each.tolist() for each in columns), strict=True))
            totals, winners = fragment.totals, env.link.board["seats"]["result"][ended] > 0
            totals.add(self._totals.of(ended))
            totals.add(self._sliders.totals(ended, self._totals, results))
            totals["matches_cut"] += int(np.count_nonzero(env.match_end[ended] == End.CUT.value))
            totals["matches_with_winner"] += int(winners.any(1).sum())
            totals["match_steps"] += float(self._totals.mean(self._decisions, ended).sum())
        return ended

    def _seed(self) -> int:
        return int(self._rng.integers(2**62))


class _Stopwatch:
    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        now = time.perf_counter()
        self._totals[name] += now - self._last
        self._last = now

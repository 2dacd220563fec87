"""Who the learner plays: bots, saved policies and its own past, as the curriculum has it."""

import copy
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rinkside_envs.game import Game
from rinkside_rl.config.resolution import NOBODY, scripts
from rinkside_rl.config.run_config import Conditions
from rinkside_rl.config.settings import SELF, LeagueSettings, given
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.ratings import BASE, Pairing, fit_ratings
from rinkside_rl.rollout.results import Result
from rinkside_rl.storage.checkpoint import Checkpoint, Record
from rinkside_rl.storage.run_folder import fitting_policy

PAST = f"{SELF}@"  # and the steps: the name of a policy in the pool
ACTIVE_RIVALS = 2  # from the pool at a time: each costs a worker one more forward pass a step
SNAPSHOT_GROWTH = 0.1  # `auto` saves a policy whenever the steps have grown by this share
MIN_SNAPSHOT_STEPS = 5_000
HALF_LIFE_STEPS = 500_000  # of results at most, so that they describe the learner as it is now
MIN_INTEREST = 0.02  # a rival that it always beats is still met now and then
STAGE_MATCHES = 200  # judged at a time against a stage's win rate
LEARNER = ""  # in the ratings


class League:
    def __init__(
        self,
        stages: Sequence[Conditions],
        settings: LeagueSettings,
        seed: int,
        game: Game,
        start: Checkpoint,
    ) -> None:
        self.state = copy.deepcopy(start.progress.standing)
        self._stages, self._settings, self._game = stages, settings, game
        now, metadata = start.policy.changed(settings={}), start.policy.metadata
        # A frozen role may have been replaced since, by a network of another shape.
        frozen = {role: own for role, own in now.by_role.items() if role not in now.trained}
        self.pool = {
            name: now.with_roles(Policy(now.metadata, weights).by_role | frozen)
            for name, weights in start.pool.items()
        }
        self._steps = metadata.steps
        self._random = np.random.default_rng((seed, metadata.steps))
        self._named = {name for stage in stages for name in stage.opponents}
        files = self._named - {SELF, NOBODY, *scripts(game.info)}
        self._saved = {name: fitting_policy(Path(name), game) for name in files}
        self._active: list[str] = []
        self.advance(start.policy)

    @property
    def conditions(self) -> Conditions:
        return self._stages[min(self.state.stage, len(self._stages) - 1)]

    def lineup(self) -> tuple[Conditions, dict[str, Policy]]:
        """The conditions with drawn policies in the place of `self`, and every policy in them."""
        shares = dict(self.conditions.opponents)
        if own := shares.pop(SELF, 0):
            shares |= dict.fromkeys(self._active, own / len(self._active))
        policies = {
            name: each for name, each in (self._saved | self.pool).items() if name in shares
        }
        return self.conditions._replace(opponents=shares), policies

    def record(self, results: Counter[Result]) -> None:
        state = self.state
        for result, count in results.items():
            if result.opponent == SELF:  # a mirror match says nothing of its strength
                continue
            records = [state.records.setdefault(result.opponent, Record())]
            records += [state.stage_record] * (result.stage == state.stage)
            for record in records:
                record.matches += count
                record.score += count * result.points
                record.wins += count * (result.outcome > 0)

    def advance(self, policy: Policy) -> None:
        """Take note of the learner's newest policy."""
        steps, state = policy.metadata.steps, self.state
        usual = max(SNAPSHOT_GROWTH * steps, MIN_SNAPSHOT_STEPS)
        fading = 0.5 ** ((steps - self._steps) / min(HALF_LIFE_STEPS, usual))
        self._steps = steps
        for name, record in state.records.items():
            state.records[name] = Record(*(fading * n for n in vars(record).values()))
        if self._stage_is_over():
            state.stage, state.stage_at = state.stage + 1, steps
            state.stage_record = Record()
        if SELF not in self._named:
            return
        interval = given(self._settings.snapshot_steps) or usual
        if not self.pool or steps - state.snapshot_at >= interval:
            self._snapshot(policy)
            self._draw()
        elif not self._active:
            self._draw()

    def rating(self) -> float:
        """The learner's, from its recent results against rivals whose own ratings stand still."""
        records = self.state.records
        pairings = [Pairing(LEARNER, name, r.matches, r.score) for name, r in records.items()]
        anchors = {**self._game.ratings, **self.state.pool}
        return fit_ratings(pairings, anchors)[LEARNER] if pairings else BASE

    def _stage_is_over(self) -> bool:
        state, until, record = self.state, self.conditions.until, self.state.stage_record
        if until is None:
            return False
        if record.matches >= STAGE_MATCHES:
            state.stage_record = Record()
            if until.win_rate is not None and record.wins / record.matches >= until.win_rate:
                return True
        return until.steps is not None and self._steps - state.stage_at >= until.steps

    def _snapshot(self, policy: Policy) -> None:
        state, name = self.state, f"{PAST}{policy.metadata.steps}"
        rating = self.rating()
        while len(self.pool) >= self._settings.pool:
            weakest = min(state.pool, key=state.pool.__getitem__)
            del self.pool[weakest], state.pool[weakest]
        self.pool[name] = policy.changed(settings={})
        state.pool[name], state.snapshot_at = rating, policy.metadata.steps
        for gone in state.records.keys() - self.pool.keys() - self._named:
            del state.records[gone]

    def _draw(self) -> None:
        """Choose from the pool, preferring those that the learner loses to.

        Those chosen before play their matches out, so frequent draws keep many policies at work.
        """
        records = [self.state.records.get(name, Record()) for name in self.pool]
        losing = np.array([1 - (r.score + 0.5) / (r.matches + 1) for r in records])
        interest = losing**2 + MIN_INTEREST
        count = min(ACTIVE_RIVALS, len(self.pool))
        drawn = self._random.choice(
            list(self.pool), count, replace=False, p=interest / interest.sum()
        )
        self._active = drawn.tolist()

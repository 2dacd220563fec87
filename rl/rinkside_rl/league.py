"""Who the learner plays: bots, saved policies and its own past, as the curriculum has it."""

import copy
import dataclasses
from collections import Counter
from pathlib import Path

import numpy as np

from rinkside_envs.game import Game
from rinkside_rl.batch import Result
from rinkside_rl.checkpoint import Checkpoint, Record
from rinkside_rl.folder import policy_path
from rinkside_rl.policy import Policy, read_policy
from rinkside_rl.ratings import BASE, Pairing, fit_ratings
from rinkside_rl.resolution import NOBODY
from rinkside_rl.settings import SELF, Settings, as_mix

PAST = f"{SELF}@"  # and the steps: the name of a policy in the pool
ACTIVE_RIVALS = 2  # from the pool at a time: each costs a worker one more forward pass a step
HALF_LIFE_STEPS = 500_000  # of results, so that they describe the learner as it is now
MIN_INTEREST = 0.02  # a rival that it always beats is still met now and then
STAGE_MATCHES = 200  # judged at a time against a stage's win rate
LEARNER = ""  # in the ratings


class League:
    def __init__(self, settings: Settings, game: Game, checkpoint: Checkpoint) -> None:
        self.standing = copy.deepcopy(checkpoint.progress.standing)
        self._settings = settings
        self._game = game
        about = checkpoint.policy.about
        self.pool = {name: Policy(about, weights) for name, weights in checkpoint.pool.items()}
        self._steps = about.steps
        self._random = np.random.default_rng((settings.seed, about.steps))
        stages = range(len(settings.curriculum) + 1)
        self._named = {name for n in stages for name in as_mix(settings.at_stage(n).opponent)}
        files = self._named - {SELF, NOBODY, *game.info.bots}
        self._saved = {name: read_policy(policy_path(Path(name))) for name in files}
        self._active: list[str] = []
        self.advance(checkpoint.policy)

    @property
    def settings(self) -> Settings:
        return self._settings.at_stage(self.standing.stage)

    def lineup(self) -> tuple[dict[str, float], dict[str, Policy]]:
        """Each opponent's share of new matches, and the policies among them."""
        shares = as_mix(self.settings.opponent)
        if own := shares.pop(SELF, 0):
            shares |= dict.fromkeys(self._active, own / len(self._active))
        policies = self._saved | self.pool
        return shares, {name: policies[name] for name in shares if name in policies}

    def record(self, results: Counter[Result]) -> None:
        standing = self.standing
        for result, count in results.items():
            records = [standing.records.setdefault(result.opponent, Record())]
            records += [standing.stage_record] * (result.stage == standing.stage)
            for record in records:
                record.matches += count
                record.score += count * (result.outcome + 1) / 2
                record.wins += count * (result.outcome > 0)

    def advance(self, policy: Policy) -> None:
        """Take note of the learner's newest policy."""
        steps, standing = policy.about.steps, self.standing
        fading = 0.5 ** ((steps - self._steps) / HALF_LIFE_STEPS)
        self._steps = steps
        for name, record in standing.records.items():
            standing.records[name] = Record(*(fading * n for n in vars(record).values()))
        if self._stage_is_over():
            standing.stage, standing.stage_at = standing.stage + 1, steps
            standing.stage_record = Record()
        if SELF not in self._named:
            return
        if not self.pool or steps - standing.snapshot_at >= self._settings.league.snapshot_steps:
            self._snapshot(policy)
            self._draw()
        elif not self._active:
            self._draw()

    def rating(self) -> float:
        """The learner's, from its recent results against rivals whose own ratings stand still."""
        records = self.standing.records
        pairings = [Pairing(LEARNER, name, r.matches, r.score) for name, r in records.items()]
        anchors = {**self._game.ratings, **self.standing.pool}
        return fit_ratings(pairings, anchors)[LEARNER] if pairings else BASE

    def _stage_is_over(self) -> bool:
        standing, curriculum = self.standing, self._settings.curriculum
        if standing.stage >= len(curriculum):
            return False
        until, record = curriculum[standing.stage].until, standing.stage_record
        if record.matches >= STAGE_MATCHES:
            standing.stage_record = Record()
            if until.win_rate is not None and record.wins / record.matches >= until.win_rate:
                return True
        return until.steps is not None and self._steps - standing.stage_at >= until.steps

    def _snapshot(self, policy: Policy) -> None:
        standing, name = self.standing, f"{PAST}{policy.about.steps}"
        rating = self.rating()
        while len(self.pool) >= self._settings.league.pool:
            weakest = min(standing.pool, key=standing.pool.__getitem__)
            del self.pool[weakest], standing.pool[weakest]
        self.pool[name] = Policy(dataclasses.replace(policy.about, settings={}), policy.weights)
        standing.pool[name], standing.snapshot_at = rating, policy.about.steps
        for gone in standing.records.keys() - self.pool.keys() - self._named:
            del standing.records[gone]

    def _draw(self) -> None:
        """Choose from the pool, preferring those that the learner loses to.

        Those chosen before play their matches out, so frequent draws keep many policies at work.
        """
        records = [self.standing.records.get(name, Record()) for name in self.pool]
        losing = np.array([1 - (r.score + 0.5) / (r.matches + 1) for r in records])
        interest = losing**2 + MIN_INTEREST
        count = min(ACTIVE_RIVALS, len(self.pool))
        drawn = self._random.choice(
            list(self.pool), count, replace=False, p=interest / interest.sum()
        )
        self._active = drawn.tolist()

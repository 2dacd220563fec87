"""The fixed matches that rank policies: for a run's best, and for a sweep's trials."""

import dataclasses
import json
import logging
import math
from typing import NamedTuple

from rinkside_envs.connection import connect
from rinkside_envs.game import Game
from rinkside_proto import Link
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.config.resolution import IDLE, NOBODY
from rinkside_rl.config.run_config import ExamConfig
from rinkside_rl.evaluation.matches import evaluate, shortfall, slots_for, step_limit
from rinkside_rl.evaluation.players import contestant, load_player, usual_rivals
from rinkside_rl.evaluation.summary import Evaluation
from rinkside_rl.model.policy import Grade, Policy
from rinkside_rl.rollout.results import Outcome

EXAM_SEED = 2**31  # not `eval`'s default, so that `eval` is a second opinion on the best policy
TIE_BREAK = 1e-7  # too small for any return to outweigh one match

log = logging.getLogger(__name__)


class ExamReport(NamedTuple):
    policy: Policy  # graded
    outcome: Evaluation
    clip: bytes | None


class Exam:
    def __init__(self, config: ExamConfig, game: Game) -> None:
        self.config, self.game = config, game
        unheld = config.opponent in (IDLE, NOBODY)
        self._opponent = None if unheld else load_player(config.opponent, game)

    def run(self, policy: Policy) -> tuple[Policy, Evaluation]:
        """Play both ways of acting. Returns the policy set to the better one, and graded.

        Where a game hides state, the likeliest action may repeat for ever, which sampling escapes.
        """
        endpoint, ways, late = self.config.endpoint, [], TimeoutError()
        slots = slots_for(self.config.matches, endpoint.matches, len(self.game.info.team_seats))
        with connect(dataclasses.replace(endpoint, matches=slots)) as link:
            for each in (policy.changed(stochastic=False), policy.changed(stochastic=True)):
                try:
                    ways.append((each, self._play(each, link)))
                except TimeoutError as error:
                    log.warning("one way of acting ran out of exam.seconds: %s", late := error)
        if not ways:
            raise GameError(f"{late}; see exam.seconds")
        better, outcome = max(ways, key=lambda way: score(way[1], self.game))  # the first of a tie
        # Sampling may have run out of time because it survives, and the other way does not.
        if not (ways[1:] or better.metadata.stochastic) and shortfall(
            outcome, better, self.config.opponent
        ):
            raise GameError(f"{late}; see exam.seconds")
        return better.changed(grade=self.grade(outcome)), outcome

    def report(self, policy: Policy) -> ExamReport:
        graded, outcome = self.run(policy)
        return ExamReport(graded, outcome, self.film(graded))

    def _play(self, policy: Policy, link: Link) -> Evaluation:
        config, game = self.config, self.game
        return evaluate(
            game,
            link,
            contestant(policy, game, seed=0),
            usual_rivals(policy, self._opponent, game, EXAM_SEED),
            config.matches,
            seed=EXAM_SEED,
            rewards=config.rewards,
            options=config.options,
            seconds=config.seconds,
            max_steps=step_limit([policy]),
            roles=policy.trained,
        )

    def film(self, policy: Policy) -> bytes | None:
        """A few seconds of a match, as a GIF. None without the `viewer` extra or a renderer."""
        try:
            from rinkside_rl.evaluation.clips import clip

            return clip(self.game, policy, self._opponent, options=self.config.options)
        except UserError as error:
            log.info("no clip was filmed: %s", error)
            return None

    def grade(self, outcome: Outcome) -> Grade:
        config = self.config
        terms = [config.opponent, config.matches, config.options, config.rewards]
        terms += [config.fixed_roles] if config.fixed_roles else []
        return Grade(json.dumps(terms, sort_keys=True), score(outcome, self.game))


def score(outcome: Outcome, game: Game) -> float:
    """Results decide. The return does where there is one team, no winner, or a tie."""
    if not game.info.has_rivals:
        return outcome.mean_return
    return outcome.points + TIE_BREAK * math.asinh(outcome.mean_return)

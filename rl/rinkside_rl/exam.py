"""The fixed matches that rank policies: for a run's best, and for a sweep's trials."""

import json
import logging
import math
from dataclasses import dataclass

from rinkside_envs.game import Game
from rinkside_envs.venue import visit
from rinkside_proto import Link
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.controllers import PolicyController
from rinkside_rl.evaluation import Outcome, evaluate, slots_for, step_limit
from rinkside_rl.games import launch_command, locate
from rinkside_rl.players import Player, contestant, load_player
from rinkside_rl.policy import Grade, Policy
from rinkside_rl.resolution import IDLE, NOBODY, exam_opponent
from rinkside_rl.settings import SELF, Settings

EXAM_SEED = 2**31  # not `eval`'s default, so that `eval` is a second opinion on the best policy
TIE_BREAK = 1e-7  # too small for any return to outweigh one match

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exam:
    settings: Settings
    game: Game
    opponent_name: str
    opponent: Player | None

    @classmethod
    def of(cls, settings: Settings, game: Game) -> Exam | None:
        """None if the exam is switched off, or there is no way to launch a game for it."""
        if not (settings.exam.matches and launch_command(settings)):
            return None
        name = exam_opponent(settings, game)
        if name in (SELF, NOBODY):
            return cls(settings, game, IDLE if name == SELF else NOBODY, None)
        return cls(settings, game, name, load_player(name, game))

    def sit(self, policy: Policy) -> tuple[Policy, Outcome]:
        """Play both ways of acting. Returns the policy set to the better one, and graded.

        Where a game hides state, the likeliest action may repeat for ever, which sampling escapes.
        """
        settings, ways, late = self.settings, [], TimeoutError()
        slots = slots_for(settings.exam.matches, settings.matches_per_worker)
        with visit(locate(settings, slots)) as link:
            for each in (policy.changed(stochastic=False), policy.changed(stochastic=True)):
                try:
                    ways.append((each, self._play(each, link)))
                except TimeoutError as error:
                    late = error
        if not ways:
            raise GameError(f"{late}; see exam.seconds")
        better, outcome = max(ways, key=lambda way: score(way[1], self.game))  # the first of a tie
        return better.changed(grade=self.grade(outcome)), outcome

    def _play(self, policy: Policy, link: Link) -> Outcome:
        settings, game = self.settings, self.game
        return evaluate(
            game,
            link,
            PolicyController(policy, game),
            contestant(self.opponent, game, seed=EXAM_SEED) if self.opponent else None,
            settings.exam.matches,
            seed=EXAM_SEED,
            rewards=settings.rewards,
            options=settings.options,
            seconds=settings.exam.seconds,
            max_steps=step_limit([policy]),
        )

    def film(self, policy: Policy) -> bytes | None:
        """A few seconds of a match, as a GIF. None without the `viewer` extra or a renderer."""
        try:
            from rinkside_rl.clips import clip

            return clip(self.game, policy, self.opponent, options=self.settings.options)
        except UserError as error:
            log.info("no clip was filmed: %s", error)
            return None

    def grade(self, outcome: Outcome) -> Grade:
        settings = self.settings
        paper = (self.opponent_name, settings.exam.matches, settings.options, settings.rewards)
        return Grade(json.dumps(paper, sort_keys=True), score(outcome, self.game))


def score(outcome: Outcome, game: Game) -> float:
    """Results decide. The return does where there is one seat, no winner, or a tie."""
    if game.info.seats == 1:
        return outcome.mean_return
    return outcome.points + TIE_BREAK * math.asinh(outcome.mean_return)

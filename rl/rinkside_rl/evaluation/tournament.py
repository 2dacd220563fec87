"""`rinkside eval`: one pairing, or every pairing of several players with their ratings."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from rinkside_envs.connection import connect
from rinkside_envs.env import Contestant
from rinkside_envs.registry import game_names
from rinkside_envs.replay.recorder import Recorder
from rinkside_proto.errors import UserError
from rinkside_rl.config.games import locate
from rinkside_rl.config.resolution import (
    IDLE,
    NOBODY,
    check_choices,
    has_opponent,
    judging_weights,
    match_limit,
    most_matches,
    usual_opponent,
)
from rinkside_rl.evaluation.adjustment import UNCHANGED, Adjustment
from rinkside_rl.evaluation.matches import MAX_SLOTS, evaluate, shortfall, slots_for, step_limit
from rinkside_rl.evaluation.players import contestant, game_of, load_player, usual_rivals
from rinkside_rl.evaluation.summary import Evaluation
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.sliders import weights_at
from rinkside_rl.rollout.ratings import Pairing, fit_ratings
from rinkside_rl.rollout.results import Outcome


class Tournament:
    """Every pairing plays the same maps."""

    def __init__(
        self,
        names: Sequence[str],
        experiment: str | None,
        matches: int,
        seed: int,
        max_steps: int | None = None,
    ) -> None:
        self.settings, self.game = game_of(names, experiment)
        check_choices("", self.settings, self.game)
        if len(names) > 1 and not self.game.info.has_rivals:
            what = "team" if self.game.info.seats > 1 else "seat"
            raise UserError(f"{self.game.info.name} has one {what}; evaluate one player at a time")
        self._players = {name: load_player(name, self.game) for name in names}
        self._matches, self._seed = matches, seed
        self.max_steps = max_steps or step_limit(self._players.values())

    def usual_opponent(self, name: str) -> str:
        """NOBODY if the player's frozen and scripted roles fill the other seats."""
        player = self._players[name]
        roles = player.trained if isinstance(player, Policy) else self.game.by_role
        return usual_opponent(self.game) if has_opponent(roles, self.game) else NOBODY

    def play(
        self,
        name: str,
        against: str | None,
        adjustment: Adjustment = UNCHANGED,
        record: Path | None = None,
        every_team: bool = False,
    ) -> Evaluation:
        """A policy takes the teams of the roles that it trained, unless it is to take every one."""
        settings, game, own = self.settings, self.game, self._players[name]
        if against:
            opponent: Contestant | None = contestant(
                self._players[against], game, seed=self._seed + 1
            )
        else:
            against = None if (usual := self.usual_opponent(name)) in (IDLE, NOBODY) else usual
            opponent = usual_rivals(own, against, game, self._seed + 1)
        player = contestant(own, game, adjustment, self._seed)
        sliders = adjustment.styled(own).metadata.sliders if isinstance(own, Policy) else {}
        built_in = settings.game in game_names()
        most = min(MAX_SLOTS, most_matches(game)) if built_in else match_limit(settings, game)
        slots = slots_for(self._matches, most, len(game.info.team_seats))
        with contextlib.ExitStack() as stack:
            recorder = record and stack.enter_context(Recorder(game, record, name, against or ""))
            link = stack.enter_context(connect(locate(settings, slots)))
            return evaluate(
                game,
                link,
                player,
                opponent,
                self._matches,
                seed=self._seed,
                rewards=judging_weights(settings, game) | weights_at(sliders),
                options=settings.options,
                max_steps=self.max_steps,
                after_step=recorder.note if recorder else None,
                roles=own.trained if isinstance(own, Policy) and not every_team else None,
            )

    def shortfall(self, name: str, against: str | None, outcome: Outcome) -> str:
        """A warning if a policy did far worse than it did in training, on the same terms."""
        player, rival = self._players[name], against or NOBODY
        rival = str(Path(rival).resolve()) if Path(rival).exists() else rival
        if not isinstance(player, Policy):
            return ""
        terms = self.settings.model_dump(include={"rewards", "options"})
        if not terms.items() <= player.metadata.settings.items():
            return ""
        return shortfall(outcome, player, rival)

    def cross_table(self) -> CrossTable:
        """With more than two teams, one against many is not the reverse of many against one."""
        many = len(self.game.info.team_seats) > 2
        pairs = (itertools.permutations if many else itertools.combinations)(self._players, 2)
        outcomes = {pair: self.play(*pair, every_team=True) for pair in pairs}
        pairings = [Pairing(*pair, o.matches, o.points * o.matches) for pair, o in outcomes.items()]
        ratings = fit_ratings(pairings, self.game.ratings)
        return CrossTable(dict(sorted(ratings.items(), key=lambda item: -item[1])), outcomes)


@dataclass(frozen=True)
class CrossTable:
    ratings: dict[str, float]  # best first
    outcomes: dict[tuple[str, str], Evaluation]

    def as_json(self) -> dict[str, Any]:
        pairings = [
            {"player": player, "against": against, **outcome.as_json()}
            for (player, against), outcome in self.outcomes.items()
        ]
        return {"ratings": self.ratings, "pairings": pairings}

    def __rich__(self) -> Table:
        table = Table(caption="The share of matches that the row won against the column", box=None)
        table.add_column()
        table.add_column("player", overflow="fold")
        for heading in ("rating", *range(1, len(self.ratings) + 1)):
            table.add_column(str(heading), justify="right")
        for rank, (name, rating) in enumerate(self.ratings.items(), 1):
            wins = (self._wins(name, against) for against in self.ratings)
            table.add_row(str(rank), Text(name), f"{rating:.0f}", *wins)
        return table

    def _wins(self, name: str, against: str) -> str:
        if outcome := self.outcomes.get((name, against)):
            return f"{outcome.win_rate:.0%}"
        outcome = self.outcomes.get((against, name))
        return f"{outcome.losses / outcome.matches:.0%}" if outcome else "-"

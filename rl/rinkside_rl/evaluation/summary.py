"""What an evaluation found, in words and as JSON."""

from dataclasses import dataclass, fields
from typing import Any, Self

from rinkside_envs.game import Game
from rinkside_rl.rollout.match_totals import OUTCOMES
from rinkside_rl.rollout.results import Outcome, Totals


@dataclass(frozen=True, kw_only=True)
class Evaluation(Outcome):
    terms: dict[str, float]  # each one's mean total in a match
    roles: dict[str, Outcome]  # of those that were played
    mean_points: float
    mean_place: float | None  # among more than two teams

    @classmethod
    def of_totals(cls, totals: Totals, game: Game) -> Self:
        matches = totals["matches"]
        return cls(
            **vars(_outcome(totals, "")) | {"cut": int(totals["cut"])},
            terms={term: totals[f"term/{term}"] / matches for term in game.rewards},
            roles={
                role: _outcome(totals, f"role/{role}/")
                for role in game.roles
                if totals[f"role/{role}/matches"]
            },
            mean_points=totals["points"] / matches,
            mean_place=totals["place"] / matches if len(game.info.team_seats) > 2 else None,
        )

    @property
    def points(self) -> float:
        """Among several teams, the share of them that it beat."""
        return self.mean_points

    def as_json(self) -> dict[str, Any]:
        roles = {role: _figures(own) for role, own in self.roles.items()}
        optional = {"roles": roles, "mean_place": self.mean_place}
        return _figures(self) | {"terms": self.terms} | {k: v for k, v in optional.items() if v}

    def role_lines(self) -> list[str]:
        """Each ends with a line break."""
        return [f"  {role}: {describe(own, None)}\n" for role, own in self.roles.items()]


def describe(outcome: Outcome, opponent: str | None) -> str:
    """An evaluation in one line."""
    mean = f"mean return {outcome.mean_return:.4g}"
    cut = f"; {outcome.cut:,} cut short" * bool(outcome.cut)
    against = f" against {opponent}" if opponent else ""
    has_roles = isinstance(outcome, Evaluation) and outcome.roles
    if not (outcome.wins or outcome.losses) and (has_roles or not opponent):
        return f"{mean} over {outcome.matches:,} matches{against}{cut}"
    if isinstance(outcome, Evaluation) and outcome.mean_place:
        mean = f"mean place {outcome.mean_place:.3g}; {mean}"
    low, high = outcome.win_interval()
    return (
        f"won {outcome.win_rate:.1%} of {outcome.matches:,} matches{against} "
        f"(95% interval {low:.1%} to {high:.1%}); "
        f"{outcome.wins:,} wins, {outcome.draws:,} draws, {outcome.losses:,} losses; {mean}{cut}"
    )


def _outcome(totals: Totals, prefix: str) -> Outcome:
    wins, draws, losses = (round(totals[prefix + name]) for name in OUTCOMES)
    return Outcome(wins, draws, losses, totals[f"{prefix}return"] / totals[f"{prefix}matches"])


def _figures(outcome: Outcome) -> dict[str, Any]:
    figures = {field.name: getattr(outcome, field.name) for field in fields(Outcome)}
    return figures | {"win_rate": outcome.win_rate, "interval": outcome.win_interval()}

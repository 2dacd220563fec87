"""All that a sweep has decided and measured. It is saved as sweep.json."""

import json
import re
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from rinkside_rl.rollout.results import Outcome
from rinkside_rl.sweeps.space import Values

FORMAT = 1
MAX_LABEL = 120  # characters of a folder's name that its values may take


@dataclass(frozen=True, kw_only=True)
class ExamResult(Outcome):
    steps: int
    score: float


@dataclass
class Trial:
    name: str  # of its folder
    seed: int
    marks: list[ExamResult] = field(default_factory=list)  # one for each finished round
    steps: int = 0
    seconds: float = 0.0  # of training
    error: str | None = None


@dataclass(frozen=True)
class Takeover:
    """In population-based training: after this round, the policy became a copy of the donor's."""

    round: int
    donor: str
    replaced: Values


@dataclass
class Candidate:
    name: str
    values: Values
    trials: list[Trial]
    granted: int = 1  # the rounds that it may train
    takeovers: list[Takeover] = field(default_factory=list)

    @classmethod
    def of(cls, number: int, values: Values, seeds: list[int]) -> Candidate:
        name = f"{number:03d}-{_label(values)}"
        trials = [Trial(f"{name},seed={seed}" if seeds[1:] else name, seed) for seed in seeds]
        return cls(name, values, trials)

    @property
    def failed(self) -> bool:
        return any(trial.error for trial in self.trials)

    @property
    def ranked(self) -> bool:
        return self.rounds > 0 and not self.failed

    @property
    def rounds(self) -> int:
        """Those that every seed has finished."""
        return min(len(trial.marks) for trial in self.trials)

    def exams(self, round: int | None = None) -> list[ExamResult]:
        """Each seed's result after that round, counted from 1. By default, after the latest."""
        return [trial.marks[(round or self.rounds) - 1] for trial in self.trials]

    def score(self, round: int | None = None) -> float:
        return fmean(result.score for result in self.exams(round))

    def averages(self, round: int | None = None) -> dict[str, float]:
        names = ("steps", "score", "win_rate", "draw_rate", "mean_return")
        return {
            name: fmean(getattr(result, name) for result in self.exams(round)) for name in names
        }


@dataclass
class SweepState:
    settings: dict[str, Any]  # the experiment, with its sweep
    candidates: list[Candidate] = field(default_factory=list)
    steps: int | None = None  # of a whole trial; unknown until the first has met `stop`
    format: int = FORMAT

    def trials(self) -> list[Trial]:
        return [trial for candidate in self.candidates for trial in candidate.trials]

    def standings(self) -> list[Candidate]:
        """The ranking, then all who have no place in it."""
        return self.ranking() + [each for each in self.candidates if not each.ranked]

    def ranking(self) -> list[Candidate]:
        """Best first. Scores compare only at equal steps, so whoever got further is ahead."""
        examined = [each for each in self.candidates if each.ranked]
        return sorted(examined, key=lambda each: (-each.rounds, -each.score()))


def spell(value: Any) -> str:
    """A value, much as one writes it in an experiment."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False).replace('"', "")


def _label(values: Values) -> str:
    """Safe in a file name and in a shell, whatever the values hold."""
    words = (f"{key}={_plain(spell(value))}" for key, value in values.items())
    return _plain(",".join(words))[:MAX_LABEL].rstrip(".,")


def _plain(text: str) -> str:
    return re.sub(r"[^\w.,=+-]+", "_", text.replace(", ", "+"), flags=re.ASCII).strip("_")

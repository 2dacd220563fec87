"""The values that a swept setting may take: a list to choose from, or a range of numbers."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

DIGITS = 3  # that tell a range's values apart; more would only lengthen folder names
NUDGE = 0.1  # of a range's width, on its own scale


@dataclass(frozen=True)
class Choice:
    values: tuple[Any, ...]

    def grid(self) -> list[Any]:
        return list(self.values)

    def draw(self, random: Random) -> Any:
        return random.choice(self.values)

    def nudge(self, value: Any, random: Random) -> Any:
        """A neighbour in the list."""
        index = self.values.index(value)
        neighbours = [*self.values[:index][-1:], *self.values[index + 1 :][:1]]
        return random.choice(neighbours or [value])


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False
    whole: bool = False
    points: int = 3  # in a grid

    def grid(self) -> list[float]:
        return sorted({self._at(point / (self.points - 1)) for point in range(self.points)})

    def draw(self, random: Random) -> float:
        if self.whole and not self.log:
            return random.randint(int(self.low), int(self.high))
        return self._at(random.random())

    def nudge(self, value: float, random: Random) -> float:
        """A step up or down. At an end of the range, the step leads inwards."""
        low, high, here = map(self._scaled, (self.low, self.high, value))
        share = (here - low) / (high - low)
        steps = [self._at(share - NUDGE), self._at(share + NUDGE)]
        if self.whole:
            steps = [self.tidy(min(steps[0], value - 1)), self.tidy(max(steps[1], value + 1))]
        return random.choice([step for step in steps if step != value] or [value])

    def tidy(self, value: float) -> float:
        """The nearest short number inside the range."""
        size = max(abs(self.low), abs(self.high))
        digits = DIGITS + max(round(math.log10(size / (self.high - self.low))), 0)
        short = min(max(value if self.whole else float(f"{value:.{digits}g}"), self.low), self.high)
        return round(short) if self.whole else short

    def _at(self, share: float) -> float:
        if not 0 < share < 1:
            end = self.low if share <= 0 else self.high
            return round(end) if self.whole else end
        scaled = (1 - share) * self._scaled(self.low) + share * self._scaled(self.high)
        return self.tidy(math.exp(scaled) if self.log else scaled)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.log else value


Dimension = Choice | Range
Space = dict[str, Dimension]  # by dotted setting
Values = dict[str, Any]  # one for each setting of a space

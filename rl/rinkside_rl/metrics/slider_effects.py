"""What each slider changes: training matches near its low end, against those near its high end."""

import math
from collections.abc import Iterable, Iterator, Mapping

from rinkside_rl.model.sliders import Slider
from rinkside_rl.rollout.results import Totals
from rinkside_rl.rollout.slider_draws import SIDES

MIN_MATCHES = 20  # at each end
SMALLEST_EFFECT = 0.1  # of a term's size
STANDARD_ERRORS = 3


class SliderEffects:
    def __init__(self, sliders: Mapping[str, Slider], totals: Totals) -> None:
        self._sliders, self._totals = sliders, totals

    def scalars(self, terms: Iterable[str]) -> dict[str, float]:
        charts = {"win_rate": "wins"} | {term: f"term/{term}" for term in terms}
        return {
            f"slider_{name}/{chart}.{side}": self._mean(name, side, figure)
            for name in self._sliders
            for side in SIDES
            for chart, figure in charts.items()
            if self._matches(name, side)
        }

    def table(self, has_rivals: bool) -> list[str]:
        """Its own terms and the win rate, as lines of aligned columns."""
        rows: list[tuple[str, ...]] = [("Slider", "In a match", "Near 0", "Near 1")]
        for name in filter(self._is_measured, self._sliders):
            for term in self._sliders[name].weights:
                means = (f"{self._mean(name, side, f'term/{term}'):.3g}" for side in SIDES)
                rows.append((name, term, *means))
            if has_rivals:
                rows.append((name, "wins", *(f"{self._mean(name, s, 'wins'):.0%}" for s in SIDES)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows] * (
            len(rows) > 1
        )

    def findings(self) -> Iterator[str]:
        for name in filter(self._is_measured, self._sliders):
            terms = self._sliders[name].weights
            if not any(self._moves(name, term) for term in terms):
                yield (
                    f"The slider {name} does nothing: the bot earns as much {' and '.join(terms)} "
                    "at either end. Widen its range, or let one end punish what the other pays for."
                )

    def _moves(self, name: str, term: str) -> bool:
        means = [self._mean(name, side, f"term/{term}") for side in SIDES]
        variance = sum(
            max(self._mean(name, side, f"square/{term}") - mean**2, 0) / self._matches(name, side)
            for side, mean in zip(SIDES, means, strict=True)
        )
        noise, size = STANDARD_ERRORS * math.sqrt(variance), max(map(abs, means))
        return abs(means[1] - means[0]) > max(noise, SMALLEST_EFFECT * size)

    def _is_measured(self, name: str) -> bool:
        return all(self._matches(name, side) >= MIN_MATCHES for side in SIDES)

    def _matches(self, name: str, side: str) -> float:
        return self._totals[f"slider/{name}/{side}/matches"]

    def _mean(self, name: str, side: str, figure: str) -> float:
        return self._totals[f"slider/{name}/{side}/{figure}"] / self._matches(name, side)

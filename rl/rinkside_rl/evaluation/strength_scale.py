"""Fits a scale on which equal steps of strength give equal steps of a measured result."""

from collections.abc import Callable, Mapping

import numpy as np

TEMPERATURES = (0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 12.0, 20.0, 50.0)
SECOND_LOOKS = (0.0, 0.25, 0.5, 0.75, 0.9)  # the strengths that are measured again
POINTS = 21
FLOOR = 0.05  # strength 0 lies this share of the way up from nearly random play


def fit_scale(
    measure: Callable[[float], float], own: float, lowest: float = -np.inf
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The temperatures and the results at evenly spaced strengths.

    `measure` gives the result at a temperature, and `own` is that of the policy's full strength.
    No temperature is tried beyond one whose result is the `lowest` there can be.
    """
    measured = {own: measure(own)}
    for temperature in (each for each in TEMPERATURES if each > own):
        if min(measured.values()) > lowest:
            measured[temperature] = measure(temperature)
    temperatures, _ = _scale(measured, np.array(SECOND_LOOKS))
    measured |= {each: measure(each) for each in temperatures.tolist() if each not in measured}
    temperatures, results = _scale(measured, np.linspace(0, 1, POINTS))
    return tuple(temperatures.tolist()), tuple(results.tolist())


def _scale(measured: Mapping[float, float], strengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    logs, results = _falling(sorted((np.log1p(t), result) for t, result in measured.items()))
    logs[0] = np.log1p(min(measured))  # full strength is the policy as it is
    wanted = np.interp(strengths, [0, 1], [results[-1] + FLOOR * np.ptp(results), results[0]])
    return np.expm1(np.interp(wanted, results[::-1], logs[::-1])).round(4), wanted


def _falling(points: list[tuple[float, float]]) -> np.ndarray:
    """[x or y, point] after neighbours whose y does not fall have been pooled into their mean."""
    pools: list[list[tuple[float, float]]] = []
    for point in points:
        pools.append([point])
        while pools[1:] and np.mean(pools[-1], 0)[1] >= np.mean(pools[-2], 0)[1]:
            pools[-2:] = [pools[-2] + pools[-1]]
    return np.array([np.mean(pool, 0) for pool in pools]).T

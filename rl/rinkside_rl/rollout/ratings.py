"""Elo ratings, fitted to all results at once so that their order does not matter."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

BASE = 1000.0
POINTS_PER_LOGIT = 400 / math.log(10)
PRIOR_POINTS = 1000.0  # a weak pull towards BASE keeps an unbeaten player's rating finite
NEWTON_STEPS = 40


class Pairing(NamedTuple):
    player: str
    opponent: str
    matches: float
    score: float  # the player's: 1 for a win and a half for a draw


def fit_ratings(pairings: Iterable[Pairing], anchors: Mapping[str, float]) -> dict[str, float]:
    """The likeliest rating of everyone who played, with the anchors' held where they are."""
    played = list(pairings)
    names = list(dict.fromkeys(name for p in played for name in (p.player, p.opponent)))
    sides = np.array([[(n == p.player) - (n == p.opponent) for n in names] for p in played], float)
    matches, scores = np.array([(p.matches, p.score) for p in played]).T
    free = np.array([name not in anchors for name in names])
    logits = np.array([anchors.get(name, BASE) - BASE for name in names]) / POINTS_PER_LOGIT
    pull = (POINTS_PER_LOGIT / PRIOR_POINTS) ** 2
    for _ in range(NEWTON_STEPS):
        expected = 1 / (1 + np.exp(-sides @ logits))
        slope = sides.T @ (scores - matches * expected) - pull * logits
        curve = (sides.T * matches * expected * (1 - expected)) @ sides + pull * np.eye(len(names))
        step = np.linalg.solve(curve[free][:, free], slope[free])
        logits[free] += step / max(1, np.abs(step).max(initial=0))  # far off, Newton overshoots
    return dict(zip(names, (BASE + logits * POINTS_PER_LOGIT).tolist(), strict=True))

"""Noise that is correlated in time, which finds what only a long push in one direction reaches."""

import numpy as np

from rinkside_envs.game import Floats

PLAYERS = 0.25  # the share of them that hold their noise
HOLD = 0.95  # the chance of keeping it for another step


def hold_noise(noise: Floats, exploring: float, rng: np.random.Generator) -> None:
    """Repeat draws of noise[output, time, row], in place. Each still has its own distribution."""
    _, steps, rows = noise.shape
    if count := round(PLAYERS * exploring * rows):
        drawn_at = np.arange(steps)[:, None] * (rng.random((steps, count)) > HOLD)
        noise[:, :, :count] = noise[:, np.maximum.accumulate(drawn_at), np.arange(count)]

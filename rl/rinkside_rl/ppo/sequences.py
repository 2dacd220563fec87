"""Cuts an update's states into sequences, along which a network with memory is unrolled.

Each player's states are laid end to end and cut into equal lengths, so nothing is padded. A
sequence starts from the memory that the worker had, and so does each player or match within it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats
from rinkside_proto import End
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.memory import SEQUENCE


def gates(batch: Batch) -> Floats:
    """[time, row, 2], as `memory.GATES` describes them."""
    follows = np.zeros_like(batch.acting)
    follows[1:] = batch.ends[:-1] == End.RUNNING.value
    return np.stack([follows, batch.acting], -1, dtype=np.float32)


def sequences(batches: Sequence[Batch]) -> NDArray[np.intp]:
    """The number of each state, as [sequence, time]. The first states repeat to fill the last."""
    parts, start = [], 0
    for batch in batches:
        parts.append(start + np.arange(batch.acting.size).reshape(batch.acting.shape).T)
        start += batch.acting.size
    return np.resize(np.concatenate(parts, axis=None), (-(-start // SEQUENCE), SEQUENCE))

"""Random numbers without state: each is a hash of the match's seed and of what it is for."""

import numpy as np

from rinkside_envs.jit import jit


@jit
def draw(seed: float, stream: int, index: int) -> float:
    """The stream's number at this index, uniform in [0, 1). The hash is SplitMix64's."""
    key = int(seed) << 36 | stream << 32 | index
    bits = np.uint64(key + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53

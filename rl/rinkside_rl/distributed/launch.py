"""Starts Ray, and gives a run its backend there."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rinkside_rl.config.games import game_folder
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.distributed.ray_session import ray_session

if TYPE_CHECKING:
    from rinkside_rl.train.backend import Backend


@contextlib.contextmanager
def open_backend(config: RunConfig, log: Path) -> Iterator[Backend]:
    with ray_session(log, game_folder(config.settings)):
        from rinkside_rl.distributed.placement import place
        from rinkside_rl.distributed.rllib_backend import (
            RLlibBackend,  # only now may Ray be imported
        )

        placement = place(config.resources)
        if placement.absent:
            print(f"Not in the cluster yet: {', '.join(placement.absent)}.", file=sys.stderr)
        algorithm = RLlibBackend.launch(placement, config.resources)
        try:
            yield algorithm
        finally:
            algorithm.stop()

"""The rollout worker, as an RLlib EnvRunner."""

import traceback
from typing import Any

import torch
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.env.env_runner import EnvRunner

from rinkside_proto.errors import GameError, UserError
from rinkside_rl.batch import Assignment, Fragment
from rinkside_rl.distributed.start import restore_home
from rinkside_rl.sampler import Sampler


class Runner(EnvRunner):
    """Hands over whole columns, never Episodes. It starts no game until it is asked to sample."""

    def __init__(self, *, config: Any, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        restore_home()
        self._sampler = Sampler(self.worker_index - 1)

    def sample(self, *, assignment: Assignment, request: int) -> Fragment:
        torch.set_num_threads(1)
        try:
            return self._sampler.sample(assignment, request)
        except (UserError, GameError) as error:
            failure: Exception = error
        except Exception:
            failure = GameError(f"a worker failed:\n{traceback.format_exc()}")
        return Fragment(assignment.run, assignment.version, failure=failure)

    def get_spaces(self) -> dict[str, tuple[Any, Any]]:
        return {DEFAULT_MODULE_ID: (self.config.observation_space, self.config.action_space)}

    def assert_healthy(self) -> None:
        """A runner replaces a failed game itself, so one that answers is healthy."""

    def set_state(self, state: dict[str, Any]) -> None:
        """RLlib offers weights here, but each request brings its own."""

    def stop(self) -> None:
        self._sampler.close()

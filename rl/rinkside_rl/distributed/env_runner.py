"""The rollout worker, as an RLlib EnvRunner."""

import contextlib
import faulthandler
import io
import os
import tempfile
import traceback
from pathlib import Path
from typing import Any

import ray
import torch
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.env.env_runner import EnvRunner

from rinkside_proto.errors import GameError, UserError
from rinkside_rl.distributed.ray_session import RAY_TMPDIR, restore_home
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.sampler import Sampler

MAX_OUTPUT = 20_000  # characters of one fragment


class Runner(EnvRunner):
    """Hands over whole columns, never Episodes. It starts no game until it is asked to sample."""

    def __init__(self, *, config: Any, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        restore_home()
        self._sampler = Sampler(self.worker_index - 1)
        self._crash = _watch_for_crashes() if self.worker_index else ""

    def sample(self, *, assignment: Assignment, request: int) -> Fragment:
        torch.set_num_threads(1)
        fragment = Fragment(assignment.run, assignment.version)
        if self._crash:
            fragment.crashed, fragment.trouble, self._crash = True, self._crash, ""
            return fragment
        output = io.StringIO()
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                fragment = self._sampler.sample(assignment, request)
        except (UserError, GameError) as error:
            fragment.failure = error
        except Exception, SystemExit:
            fragment.failure = GameError(f"a worker failed:\n{traceback.format_exc()}")
        fragment.output = output.getvalue()[:MAX_OUTPUT]
        return fragment

    def get_spaces(self) -> dict[str, tuple[Any, Any]]:
        return {DEFAULT_MODULE_ID: (self.config.observation_space, self.config.action_space)}

    def assert_healthy(self) -> None:
        """A runner replaces a failed game itself, so one that answers is healthy."""

    def set_state(self, state: dict[str, Any]) -> None:
        """RLlib offers weights here, but each request brings its own."""

    def stop(self) -> None:
        self._sampler.close()


def _watch_for_crashes() -> str:
    """Have Python note where this process dies. Returns how the one before it did, if one did."""
    context, folder = ray.get_runtime_context(), os.environ.get(RAY_TMPDIR, tempfile.gettempdir())
    note = Path(folder, "ray", f"rinkside-crash-{context.get_actor_id()}")
    note.parent.mkdir(exist_ok=True)
    lines = note.read_text(errors="replace").splitlines() if note.exists() else []
    faulthandler.enable(os.open(note, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), False)
    if not context.was_current_actor_reconstructed:
        return ""
    if not lines:
        return "its process was ended from outside, as when a machine is lost or out of memory"
    place = next((line.strip() for line in lines if line.startswith("  File ")), "")
    return f"its process crashed ({lines[0]}): {place}"

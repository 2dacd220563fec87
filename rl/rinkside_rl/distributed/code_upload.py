"""Gets the code and the game that the user has now to every node. Imports no Ray.

Nothing else needs to travel: settings, the task's class, opponents' weights and a host's token
are part of each request to a worker.
"""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rinkside_envs
import rinkside_proto
import rinkside_rl
from rinkside_rl.storage.paths import JOB_CONFIG

SHIPPED = "RINKSIDE_SHIPPED"  # the folder on the head of which each worker runs in a copy
LEFT_BEHIND = ["__pycache__", "/runs"]


class _Python(str):
    """Stands for the interpreter of whichever process unpickles it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _this_python, ()


def runtime_env(folder: Path | None) -> dict[str, Any]:
    """For `ray.init`, to be laid over what `ray job submit` was given."""
    job = json.loads(os.environ.get(JOB_CONFIG, "{}")).get("runtime_env") or {}
    packages = [module.__path__[0] for module in (rinkside_proto, rinkside_envs, rinkside_rl)]
    env: dict[str, Any] = {
        "py_modules": [*job.get("py_modules", []), *packages],
        "excludes": LEFT_BEHIND,
    }
    if folder:
        os.environ[SHIPPED] = str(folder)
        env["env_vars"] = {SHIPPED: str(folder)}
        if not ("working_dir" in job and folder == Path.cwd()):
            env["working_dir"] = str(folder)
    return env


def portable(command: Sequence[str]) -> list[str]:
    """A command that was made on this node, such that a worker on any node can run it."""
    return [_Python(word) if word == sys.executable else _in_copy(word) for word in command]


def _in_copy(word: str) -> str:
    folder = os.environ.get(SHIPPED)
    if folder and Path(word).is_relative_to(folder):
        return os.path.join(os.curdir, Path(word).relative_to(folder))
    return word


def _this_python() -> str:
    return sys.executable

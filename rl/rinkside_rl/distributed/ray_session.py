"""Joins the cluster that this command runs on, or else starts a Ray that stays on loopback.

Left to itself, a local Ray asks cloud metadata addresses who it is, finds its own address by
aiming a socket at a public DNS server, and listens there. It reads its switches on import, so
nothing may import Ray before `ray_session`.
"""

import contextlib
import gc
import importlib
import os
import signal
import site
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rinkside_proto.errors import UserError
from rinkside_rl.distributed.cleanup import MARK, cleaning_up
from rinkside_rl.distributed.code_upload import runtime_env
from rinkside_rl.train.log_redirect import redirect_logs

BOOTSTRAP = "ray_bootstrap_config.yaml"  # in a head's home folder; it also stops the look-ups
EMPTY_BOOTSTRAP = "{}"
REAL_HOME = "RINKSIDE_REAL_HOME"
RAY_TMPDIR = "RAY_TMPDIR"
MAX_TMPDIR_BYTES = 16  # Ray's sockets lie 90 bytes deeper, and a socket's path may have 107

LOGGING: dict[str, Any] = {"log_to_driver": False, "configure_logging": False}
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a stray call would start a Ray with none of this
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "RAY_kill_child_processes_on_worker_exit": "0",  # a game gets its time to close
    "PYTHONWARNINGS": "ignore",
}


def on_cluster() -> bool:
    """Whether this is a Ray job, or a command on the head of a cluster from `ray up`."""
    bootstrap = Path.home() / BOOTSTRAP
    launched = bootstrap.is_file() and bootstrap.read_text().strip() != EMPTY_BOOTSTRAP
    return os.environ.get("RAY_ADDRESS", "auto" if launched else "local") != "local"


def is_private() -> bool:
    """Whether this process belongs to a Ray that `ray_session` started."""
    return REAL_HOME in os.environ


@contextlib.contextmanager
def ray_session(log: Path, game_folder: Path | None = None) -> Iterator[None]:
    """Ray, for as long as the block lasts. What it has to say goes to `log`, not the terminal.

    That includes standard output, where Ray reports dead nodes. On a cluster, every node gets this
    process's code and the game's folder.
    """
    joining = on_cluster()
    os.environ.update(QUIET)
    if not joining:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # binds loopback, on any system
        os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112  or any program starves the games
    import ray

    on_sigterm = signal.getsignal(signal.SIGTERM)
    with (
        redirect_logs(log) as silence,
        log.open("a", buffering=1, encoding="utf-8") as file,
        contextlib.redirect_stdout(file),
        contextlib.nullcontext() if joining else cleaning_up(_private_folder()),
    ):
        try:
            with contextlib.nullcontext() if joining else _private_home(), _importing_meanwhile():
                if joining:
                    _join(game_folder)
                else:
                    ray.init(address="local", include_dashboard=False, **LOGGING)
                signal.signal(signal.SIGTERM, on_sigterm)  # Ray has taken it for itself
            silence()
            yield
        finally:
            ray.shutdown()


def restore_home() -> None:
    """Call in a worker before it launches a game, which may keep files in the user's home."""
    if is_private():
        os.environ["HOME"] = os.environ[REAL_HOME]
        os.environ.pop(MARK, None)  # a game has a guard of its own, which lets it close


def _join(game_folder: Path | None) -> None:
    import ray

    os.environ["RAY_OVERRIDE_JOB_RUNTIME_ENV"] = "1"
    try:
        ray.init(address="auto", runtime_env=runtime_env(game_folder), **LOGGING)
    except ConnectionError as error:
        raise UserError(
            f"the cluster's Ray does not answer ({error}); start it with `ray up`, or set "
            "RAY_ADDRESS=local to train on this machine alone"
        ) from error
    except ray.exceptions.RuntimeEnvSetupError as error:
        raise UserError(f"cannot send the game's folder to the nodes: {error}") from error


def _private_folder() -> str:
    """For Ray's sockets and logs. Only this user can read it."""
    wanted = os.environ.get(RAY_TMPDIR) or tempfile.gettempdir()
    parent = wanted if len(os.fsencode(wanted)) <= MAX_TMPDIR_BYTES else "/tmp"
    os.environ[RAY_TMPDIR] = folder = tempfile.mkdtemp(prefix="rinkside-", dir=parent)
    return folder


@contextlib.contextmanager
def _private_home() -> Iterator[None]:
    """A home folder for Ray's bootstrap file, token and litter. Its workers inherit it."""
    private = Path.home() / ".cache" / "rinkside" / "ray-home"
    private.mkdir(parents=True, exist_ok=True, mode=0o700)
    (private / BOOTSTRAP).write_text(EMPTY_BOOTSTRAP)
    os.environ[REAL_HOME] = str(Path.home())
    os.environ["PYTHONUSERBASE"] = site.getuserbase()  # where `pip install --user` put Ray
    os.environ["HOME"] = str(private)
    try:
        yield
    finally:
        restore_home()


@contextlib.contextmanager
def _importing_meanwhile() -> Iterator[None]:
    """Ray's start is mostly waiting, which torch's import can fill. RLlib's must come after it."""
    gc.disable()  # what imports create lives for ever, so looking for garbage only slows them
    try:
        with ThreadPoolExecutor() as pool:
            pool.submit(importlib.import_module, "torch")
            yield
        importlib.import_module("ray.rllib")
    finally:
        gc.freeze()
        gc.enable()

"""Joins the cluster that this command runs on, or else starts a Ray that stays on loopback.

Left to itself, a local Ray asks cloud metadata addresses who it is, finds its own address by
aiming a socket at a public DNS server, and listens there. It reads its switches on import, so
nothing may import Ray before `ray_session`.
"""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

BOOTSTRAP = "ray_bootstrap_config.yaml"  # in a head's home folder; it also stops the look-ups
EMPTY_BOOTSTRAP = "{}"

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a stray call would start a Ray with none of this
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "PYTHONWARNINGS": "ignore",
}


def on_cluster() -> bool:
    """Whether this is a Ray job, or a command on the head of a cluster from `ray up`."""
    bootstrap = Path.home() / BOOTSTRAP
    launched = bootstrap.is_file() and bootstrap.read_text().strip() != EMPTY_BOOTSTRAP
    return launched or os.environ.get("RAY_ADDRESS", "local") != "local"


@contextlib.contextmanager
def ray_session(log: logging.Handler | None = None) -> Iterator[None]:
    """Ray, for as long as the block lasts. What it has to say goes to `log`, not the terminal."""
    joining = on_cluster()
    os.environ.update(QUIET)
    if not joining:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # binds loopback, on any system
    import ray

    def silence() -> None:
        for name in ("ray", "ray.rllib", "ray.tune", "ray.train", "ray.data", "py.warnings"):
            logging.getLogger(name).handlers = [log or logging.NullHandler()]
            logging.getLogger(name).propagate = False

    logging.captureWarnings(True)
    silence()
    try:
        if joining:
            ray.init(address="auto", log_to_driver=False, configure_logging=False)
        else:
            _start_local()
        # Importing RLlib takes seconds. A worker does it meanwhile, and later hosts a runner.
        ray.remote(num_cpus=0)(_import_runner).remote()
        _import_runner()
        silence()
        yield
    finally:
        ray.shutdown()


def _start_local() -> None:
    import ray

    home = Path.home()
    private = home / ".cache" / "rinkside" / "ray-home"
    private.mkdir(parents=True, exist_ok=True, mode=0o700)
    (private / BOOTSTRAP).write_text(EMPTY_BOOTSTRAP)
    os.environ["HOME"] = str(private)
    try:
        ray.init(
            address="local", include_dashboard=False, log_to_driver=False, configure_logging=False
        )
    finally:
        os.environ["HOME"] = str(home)


def _import_runner() -> None:
    import rinkside_rl.distributed.runner  # noqa: F401

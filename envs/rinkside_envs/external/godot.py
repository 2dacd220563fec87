"""The command that runs a Godot project or export as a host.

A project starts through this module, which has Godot import it first if no editor ever did. That
happens on the machine that runs it, since Godot's cache is neither committed nor sent to a cluster.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from rinkside_proto.errors import UserError

# With a fixed rate Godot stops waiting for the clock, and keeps the real-time time step.
FLAGS = ("--headless", "--fixed-fps", "60")
PROJECT = "project.godot"
BINARY_VARIABLE = "GODOT"
_AUTOLOAD = re.compile(rb"^\s*Rinkside\s*=", re.MULTILINE)


def godot_command(path: Path) -> list[str]:
    folder = path.parent if path.name == PROJECT else path
    if (folder / PROJECT).is_file():
        if not _AUTOLOAD.search((folder / PROJECT).read_bytes()):
            raise UserError(
                f"{folder / PROJECT} has no Rinkside autoload; copy addons/rinkside into the "
                "project and enable it under Project > Project Settings > Plugins"
            )
        return [sys.executable, "-P", "-m", __name__, _binary(), str(folder)]
    if path.is_file():
        return [os.path.join(os.curdir, path), *FLAGS]
    raise UserError(f"godot is {str(path)!r}, which is neither a project's folder nor an export")


def _binary() -> str:
    name = os.environ.get(BINARY_VARIABLE) or "godot"
    if not shutil.which(name):
        raise UserError(
            f"cannot find the program {name!r}; set {BINARY_VARIABLE} to the path of Godot 4.5 "
            "or later"
        )
    return name


def _run_project(binary: str, folder: Path, *arguments: str) -> None:
    """Become Godot, which so inherits the launcher's pipes."""
    cache = folder / ".godot"
    cache.mkdir(exist_ok=True)
    with FileLock(cache / "rinkside.lock"):  # several workers may start at once
        # Without the cache, neither a class_name nor a uid:// nor a texture can be found.
        if not (cache / "uid_cache.bin").is_file():
            # A first import complains of what it has not met yet. Real faults show in the run.
            importing = [binary, "--headless", "--import", "--path", str(folder)]
            subprocess.run(importing, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    os.execvp(binary, [binary, *FLAGS, "--path", str(folder), *arguments])


if __name__ == "__main__":
    _run_project(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])

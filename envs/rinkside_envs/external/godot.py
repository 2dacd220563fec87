"""The command that runs a Godot project or export as a host.

A game starts through this module, on the machine that runs it. It has Godot import a project that
no editor ever did, since Godot's cache is neither committed nor sent to a cluster. Then it starts
the game as its profile says.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from rinkside_envs.external.godot_profile import FILE_VARIABLE, profile_of
from rinkside_envs.launcher import MATCHES_VARIABLE, NOTE, WINDOW_VARIABLE
from rinkside_proto.errors import UserError

# With a fixed rate Godot stops waiting for the clock, and keeps the real-time time step.
FIXED_RATE = ("--fixed-fps", "60")
FLAGS = ("--headless", *FIXED_RATE)
CAMERA_FLAGS = ("--disable-render-loop", "--audio-driver", "Dummy", "--disable-vsync", *FIXED_RATE)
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
        return [sys.executable, "-P", "-m", __name__, str(folder), _binary()]
    if path.is_file():
        return [sys.executable, "-P", "-m", __name__, str(path), os.path.join(os.curdir, path)]
    raise UserError(f"godot is {str(path)!r}, which is neither a project's folder nor an export")


def _binary() -> str:
    name = os.environ.get(BINARY_VARIABLE) or "godot"
    if not shutil.which(name):
        raise UserError(
            f"cannot find the program {name!r}; set {BINARY_VARIABLE} to the path of Godot 4.5 "
            "or later"
        )
    return name


def _run(game: Path, program: str, *arguments: str) -> None:
    """Become Godot, which so inherits the launcher's pipes."""
    words = [*(["--path", str(game)] if game.is_dir() else []), *arguments]

    def command(needs_display: bool) -> list[str]:
        if needs_display:
            return [*_virtual_display(), program, *CAMERA_FLAGS, *words]
        return [program, *FLAGS, *words]

    if game.is_dir():
        import_project(game, program)
    chosen = command(False)
    if WINDOW_VARIABLE in os.environ:
        chosen = [program, *words]
    elif MATCHES_VARIABLE in os.environ:
        profile = profile_of(game, command)
        chosen = command(profile.needs_display)
        os.environ[FILE_VARIABLE] = str(profile.file or "")
        if profile.objections or not profile.file:
            os.environ[MATCHES_VARIABLE] = "1"
        print(*(f"{NOTE}{line}\n" for line in profile.notes), sep="", end="", flush=True)
    os.execvp(chosen[0], chosen)


def import_project(folder: Path, program: str) -> None:
    cache = folder / ".godot"
    cache.mkdir(exist_ok=True)
    with FileLock(cache / "rinkside.lock"):  # several workers may start at once
        # Without the cache, neither a class_name nor a uid:// nor a texture can be found.
        if not (cache / "uid_cache.bin").is_file():
            # A first import complains of what it has not met yet. Real faults show in the run.
            importing = [program, "--headless", "--import", "--path", str(folder)]
            subprocess.run(importing, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def _virtual_display() -> list[str]:
    """What to put before the command, on a Linux machine that has no display."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        return []
    if not shutil.which("xvfb-run"):
        sys.exit("a camera sensor needs a display, and this machine has none; install xvfb")
    return ["xvfb-run", "--auto-servernum"]


if __name__ == "__main__":
    _run(Path(sys.argv[1]), *sys.argv[2:])

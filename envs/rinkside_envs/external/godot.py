"""The command that runs a Godot project or export as a lockstep host."""

import os
from pathlib import Path

from rinkside_proto.errors import UserError

# With a fixed rate Godot stops waiting for the clock, and keeps the real-time time step.
FLAGS = ("--headless", "--fixed-fps", "60")


def godot_command(path: Path) -> list[str]:
    folder = path.parent if path.name == "project.godot" else path
    if (folder / "project.godot").is_file():
        return [os.environ.get("GODOT", "godot"), *FLAGS, "--path", str(folder)]
    if path.is_file():
        return [os.path.join(os.curdir, path), *FLAGS]
    raise UserError(f"godot is {str(path)!r}, which is neither a project's folder nor an export")

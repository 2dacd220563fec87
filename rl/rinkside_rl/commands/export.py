from pathlib import Path
from typing import Annotated

import typer


def command(
    player: Annotated[str, typer.Argument(help="A run folder or a policy file.")],
    onnx: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an ONNX model.")] = None,
    godot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .tres file for the Godot addon.")
    ] = None,
) -> None:
    """Write a policy in a form that a game runs without Python."""
    from rinkside_rl.export import export
    from rinkside_rl.storage.location import fetched

    for path in export(Path(fetched(player)), onnx=onnx, godot=godot):
        print(f"wrote {path}")

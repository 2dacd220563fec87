"""One module for each subcommand, with a function `command`.

All are imported for `--help`, so each imports what it needs inside that function.
"""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Player = Annotated[str, typer.Argument(help="A run folder, a policy file or a built-in bot.")]
Experiment = Annotated[
    str | None,
    typer.Option(help="The experiment that names the game. By default, the player's own."),
]
Difficulty = Annotated[
    int, typer.Option(min=1, max=5, help="1 reacts late and chooses loosely; 5 is full strength.")
]
Strength = Annotated[
    float | None, typer.Option(help="From 0 to 1, on the scale that `calibrate` has measured.")
]
Sliders = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SLIDER=VALUE", help="From 0 to 1, by default 0.5. It repeats."),
]

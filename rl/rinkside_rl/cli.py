"""The `rinkside` command. Each module in `commands` is one of its subcommands."""

import atexit
import gc
import importlib
import pkgutil
import sys

import typer

from rinkside_rl import commands

USER_MISTAKE = 2
GAME_FAILED = 1


def main() -> None:
    atexit.register(gc.freeze)  # or Python ends by searching torch's objects for most of a second
    app = typer.Typer(
        help="Train game bots with PPO, on this machine or a Ray cluster.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(
            importlib.import_module(f"{commands.__name__}.{module.name}").command
        )
    try:
        app()
    except Exception as error:
        from rinkside_proto.errors import GameError, LinkError, UserError  # brings NumPy along

        if not isinstance(error, UserError | GameError | LinkError | OSError):
            raise
        print(f"rinkside: {error}", file=sys.stderr)
        sys.exit(USER_MISTAKE if isinstance(error, UserError) else GAME_FAILED)

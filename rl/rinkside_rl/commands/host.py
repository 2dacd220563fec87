from typing import Annotated

import typer


def command(
    game: Annotated[str, typer.Argument(help="A built-in game, such as polypuck.")],
    bind: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, set RINKSIDE_TOKEN too.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 lets the system pick.")] = 0,
    matches: Annotated[int, typer.Option(help="How many to run side by side.")] = 1,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Plays the free seats; by default the strongest."),
    ] = None,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Keep the game's own clock.")
    ] = False,
) -> None:
    """Serve a game for bots and trainers to connect to."""
    import signal

    from rinkside_envs.host import serve
    from rinkside_envs.registry import load_game
    from rinkside_proto.errors import UserError, unknown

    loaded = load_game(game)
    if opponent is not None and opponent not in loaded.info.bots:
        raise UserError(unknown("bot", opponent, loaded.info.bots))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that clients get a goodbye
    serve(loaded, matches, bind=bind, port=port, opponent=opponent, realtime=realtime)

"""The host process: one game's simulation behind a UDP socket."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from rinkside_envs.game import Game
from rinkside_envs.referee import Referee
from rinkside_envs.registry import load_game
from rinkside_proto import udp
from rinkside_proto.errors import GameError, ProtocolError, UserError
from rinkside_proto.host import HostEnd
from rinkside_proto.limits import HEARTBEAT_SECONDS
from rinkside_proto.welcome import check_game

MAX_CATCH_UP_SECONDS = 0.25  # a host that falls further behind lets its clock slip
IDLE_SECONDS = 1.0


def serve(
    game: Game,
    matches: int,
    *,
    bind: str = "127.0.0.1",
    port: int = 0,
    opponent: str | None = None,
    realtime: bool = False,
) -> None:
    """Print where the game listens, then host it until interrupted."""
    try:
        check_game(game.info, matches)
    except ProtocolError as error:
        raise UserError(f"cannot host {game.info.name}: {error}") from error
    token = udp.token_from_environment()
    with udp.listen(bind, port, token) as socket:
        referee = Referee(game, matches, opponent)
        end = HostEnd(game.info, referee.board, realtime=realtime, token=token)
        print(f"listening on {udp.format_address(socket.address)}", flush=True)
        try:
            _play(referee, end, socket, 1 / game.info.tick_rate if realtime else None)
        except GameError as error:
            end.close(str(error))
            raise
        finally:
            end.close()
            _flush(end, socket)


def serve_launcher(game: Game, close: Callable[[], None] = lambda: None) -> None:
    """Host the game as the launcher's variables ask, until standard input closes. Then `close`."""

    def leave(*_: object) -> None:
        close()
        os._exit(0)

    signal.signal(signal.SIGTERM, leave)  # on the main thread, to which a game's objects belong
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    matches, realtime = os.environ["RINKSIDE_MATCHES"], os.environ["RINKSIDE_REALTIME"]
    try:
        serve(game, int(matches), realtime=realtime == "1")
    except (GameError, UserError) as error:
        sys.exit(str(error))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        close()


def _play(referee: Referee, end: HostEnd, socket: udp.Socket, tick_seconds: float | None) -> None:
    tick_at = time.monotonic() if tick_seconds else math.inf
    while True:
        _receive(end, socket, min(min(end.deadline, tick_at) - time.monotonic(), IDLE_SECONDS))
        now = time.monotonic()
        if tick_seconds and now >= tick_at:
            tick_at = max(tick_at + tick_seconds, now - MAX_CATCH_UP_SECONDS)
            end.publish(referee.tick(end.players))
        elif not tick_seconds and end.answered:
            end.publish(referee.step(end.players))
        if time.monotonic() - now > HEARTBEAT_SECONDS:  # or the clients would seem the silent ones
            _receive(end, socket, 0)
        _flush(end, socket)


def _receive(end: HostEnd, socket: udp.Socket, timeout: float) -> None:
    for data, address in socket.arrivals(timeout):
        end.receive(data, address, time.monotonic())


def _flush(end: HostEnd, socket: udp.Socket) -> None:
    for data, address in end.poll(time.monotonic()):
        socket.send(data, address)


def _end_with_launcher() -> None:
    """The launcher holds standard input open, however it comes to end."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


if __name__ == "__main__":
    serve_launcher(load_game(sys.argv[1]))

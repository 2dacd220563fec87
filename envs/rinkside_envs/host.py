"""The host process: one game's simulation behind a UDP socket."""

import math
import os
import sys
import threading
import time

from rinkside_envs.game import Game, load_game
from rinkside_envs.referee import Referee
from rinkside_proto import udp
from rinkside_proto.errors import ProtocolError, UserError
from rinkside_proto.host import HostEnd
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
        tick_at = time.monotonic() if realtime else math.inf
        try:
            while True:
                timeout = min(min(end.deadline, tick_at) - time.monotonic(), IDLE_SECONDS)
                for data, address in socket.arrivals(timeout):
                    end.receive(data, address, time.monotonic())
                now = time.monotonic()
                if now >= tick_at:
                    tick_at = max(tick_at + 1 / game.info.tick_rate, now - MAX_CATCH_UP_SECONDS)
                    end.publish(referee.tick(end.players))
                elif not realtime and end.answered:
                    end.publish(referee.step(end.players))
                _flush(end, socket)
        finally:
            end.close()
            _flush(end, socket)


def serve_launcher(game: Game) -> None:
    """Host the game as the launcher's variables ask, until standard input closes."""
    threading.Thread(target=_exit_with_launcher, daemon=True).start()
    matches, realtime = os.environ["RINKSIDE_MATCHES"], os.environ["RINKSIDE_REALTIME"]
    serve(game, int(matches), realtime=realtime == "1")


def _flush(end: HostEnd, socket: udp.Socket) -> None:
    for data, address in end.poll(time.monotonic()):
        socket.send(data, address)


def _exit_with_launcher() -> None:
    """The launcher holds standard input open, however it comes to end."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    serve_launcher(load_game(sys.argv[1]))

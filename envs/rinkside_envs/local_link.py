"""A link to a game in this very process: no socket, no mirror and no thresholds."""

from dataclasses import dataclass

from rinkside_envs.game import Game
from rinkside_envs.referee import Referee
from rinkside_proto import Link
from rinkside_proto.errors import ProtocolError, UserError
from rinkside_proto.table import Board, new_board
from rinkside_proto.welcome import check_game
from rinkside_proto.wire import Traffic


@dataclass(eq=False)
class _Caller:
    seats: tuple[int, ...]
    board: Board


class _LocalReferee(Referee):
    def start_requested(self, caller: _Caller) -> None:
        self._take_requests([caller])


class LocalLink(Link):
    """Stands in for a lockstep link that holds every seat. `board` is the referee's own.

    While `paused`, a step starts the matches that were asked for, and no time passes in the others.
    """

    def __init__(self, game: Game, matches: int) -> None:
        try:
            check_game(game.info, matches)
        except ProtocolError as error:
            raise UserError(f"cannot play {game.info.name}: {error}") from error
        orders = new_board(game.info.command_channels, matches)
        self.game = game.info
        self.matches = matches
        self.realtime = False
        self.paused = False
        self.seats = tuple(range(game.info.seats))
        self.traffic = Traffic()
        self.orders = orders
        self._caller = _Caller(self.seats, orders)
        self._referee = _LocalReferee(game, matches)
        self.board = self._referee.board
        self.simulation = self._referee.simulation

    def step(self) -> None:
        if self.paused:
            self._referee.start_requested(self._caller)
        else:
            self._referee.step([self._caller])

    def close(self) -> None:
        """There is nothing to release."""

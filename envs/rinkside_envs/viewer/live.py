"""A running host as footage: the last two minutes that a spectator saw of one slot."""

import bisect
import time
from collections import deque

from rinkside_envs.display_names import seat_names
from rinkside_envs.env import check_hosted
from rinkside_envs.game import Game
from rinkside_envs.registry import load_game
from rinkside_envs.replay.recording import State, capture, restore, sharing
from rinkside_envs.viewer.renderer import find_renderer
from rinkside_proto import Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import new_board

KEPT_SECONDS = 120.0
LOOK_SECONDS = 1 / 60


def hosted_game(link: Link) -> Game:
    """The game that a host plays, if its boards are ones that we can draw."""
    find_renderer(link.game.name)
    game = load_game(link.game.name)
    check_hosted(game.info, link.game)
    return game


class Broadcast:
    """Its time is the spectator's own, so a lockstep host shows as fast as it runs."""

    def __init__(self, link: Link, slot: int) -> None:
        if slot >= link.matches:
            raise UserError(f"there is no slot {slot}: the host's are 0 to {link.matches - 1}")
        self.board = new_board(hosted_game(link).info.state_channels, 1)
        self._link = link
        self._slot = slot
        self._states: deque[State] = deque([capture(link.board, slot)])
        self._times = deque([time.monotonic()])
        self.seek(0)

    @property
    def names(self) -> tuple[str, ...]:
        return seat_names(self._link.game, self.board["seats"][0], {})

    @property
    def seconds(self) -> float:
        return self._times[-1] - self._times[0]

    def seek(self, seconds: float) -> None:
        index = bisect.bisect_right(self._times, seconds, key=lambda at: at - self._times[0])
        restore(self.board, self._states[max(index - 1, 0)])

    def collect(self, seconds: float) -> None:
        """Receive until there is this much footage."""
        if seconds > KEPT_SECONDS:
            raise UserError(f"at most {KEPT_SECONDS:g} s of a running game are kept")
        while self.seconds < seconds and not self.receive():
            pass

    def receive(self) -> float:
        """Wait for the next picture's turn. Returns the seconds that this drops from the start."""
        self._link.listen(max(self._times[-1] + LOOK_SECONDS - time.monotonic(), 0))
        self._states.append(sharing(capture(self._link.board, self._slot), self._states[-1]))
        self._times.append(time.monotonic())
        start = self._times[0]
        while self.seconds > KEPT_SECONDS:
            self._states.popleft()
            self._times.popleft()
        return self._times[0] - start

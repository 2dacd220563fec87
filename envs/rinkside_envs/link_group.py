"""Several games that hold one match each, as one game that holds them all."""

from collections.abc import Sequence

from rinkside_proto import Link
from rinkside_proto.errors import ProtocolError
from rinkside_proto.table import Board, as_values, new_board


class LinkGroup(Link):
    """Stands in for a lockstep link. Slot n is the one slot of links[n]."""

    def __init__(self, links: Sequence[Link]) -> None:
        first = links[0]
        if any((link.game, link.matches) != (first.game, 1) for link in links):
            raise ProtocolError("two processes of the game declared different games")
        self.game, self.seats, self.traffic = first.game, first.seats, first.traffic
        self.matches, self.realtime = len(links), False
        self.board = new_board(self.game.state_channels, self.matches)
        self.orders = new_board(self.game.command_channels, self.matches)
        self._links = links
        self._orders = [_rows(self.orders, n, link.orders) for n, link in enumerate(links)]
        self._boards = [_rows(self.board, n, link.board) for n, link in enumerate(links)]
        for slot in range(self.matches):
            self._take(slot)

    @property
    def frame(self) -> int:
        return self._links[0].frame

    def step(self) -> None:
        for link, orders in zip(self._links, self._orders, strict=True):
            for ours, theirs in orders:
                theirs[:] = ours
            link.send()
        for slot, link in enumerate(self._links):
            link.receive()
            self._take(slot)

    def close(self) -> None:
        for link in self._links:
            link.close()

    def _take(self, slot: int) -> None:
        for ours, theirs in self._boards[slot]:
            ours[:] = theirs


def _rows(ours: Board, slot: int, theirs: Board) -> list[tuple[memoryview, memoryview]]:
    """The memory of one slot here and there, for each channel."""
    return [
        (as_values(ours[name][slot : slot + 1]).data.cast("B"), as_values(own).data.cast("B"))
        for name, own in theirs.items()
    ]

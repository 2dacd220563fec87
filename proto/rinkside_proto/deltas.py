"""Keeps a mirror of a board at the other end, by sending what has changed.

The rules kept here:

- The publisher holds one published copy, which follows the board wherever a value has moved past
  its threshold, and the update in which each row or cell last changed. It keeps no history.
- An update holds absolute values for all that changed since the last acknowledged one, so any
  update may be lost.
- An update has at most one vector of each id.

A NumPy call costs as much as its work on a thousand values, so channels are laid end to end and
compared or checked together. Floats cross protobuf as bytes, since it converts a list one by one.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rinkside_proto import link_pb2 as pb
from rinkside_proto.table import Board, Channel, Records, as_floats, as_values

Rows = NDArray[np.float32]
Slots = NDArray[np.integer]
Indices = NDArray[np.intp]
Vectors = Iterator[tuple[int, bytes]]  # each one's id and floats
FLOAT = np.dtype("<f4")
CELL_ROW_WIDTH = 3  # slot, index, value
WIDE_ROW = 64  # values; from here on, copying whole rows beats picking out those that moved
NO_SLOTS = np.empty(0, np.int32)

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Until then it hands a
# large frame's buffers back to the system in every step, which makes the link three times slower.
np.empty(2**24, np.uint8)


class Publisher:
    def __init__(self, channels: Sequence[Channel], board: Board) -> None:
        self._copies: list[_RowCopy | _WideCopy | _SparseCopy] = []
        self._byte_copies = [_ByteCopy(c, board) for c in channels if c.holds_bytes]
        plain = [channel for channel in channels if not (channel.cell_id or channel.holds_bytes)]
        wide = [c for c in plain if c.width >= WIDE_ROW and not c.threshold]
        if narrow := [channel for channel in plain if channel not in wide]:
            self._copies.append(_RowCopy(narrow, board))
        self._copies += (_WideCopy(channel, board) for channel in wide)
        self._copies += (_SparseCopy(channel, board) for channel in channels if channel.cell_id)

    def publish(self, number: int, started: Slots = NO_SLOTS) -> None:
        """Bring the copy up to date, and exactly so in the slots where a match has just started."""
        for copy in self._copies:
            copy.refresh(number, started)
        for byte_copy in self._byte_copies:
            byte_copy.refresh(number)

    def changes(self, since: int) -> pb.PackedUpdate:
        """All that changed after update `since`; everything, if that is 0."""
        update = pb.PackedUpdate()
        add = update.vectors.add
        for copy in self._copies:
            for vector_id, values in copy.changes(since):
                if values:
                    add(id=vector_id, values=values)
        for byte_copy in self._byte_copies:
            byte_copy.add_changes(since, update)
        return update


class _RowCopy:
    """The published copy of all the channels whose rows are sent whole, end to end."""

    def __init__(self, channels: Sequence[Channel], board: Board) -> None:
        live = [as_floats(board[channel.name]) for channel in channels]
        matches = len(live[0])
        widths = np.repeat([channel.width for channel in channels], matches)  # of each row
        self._live = [rows.reshape(-1) for rows in live]
        self._values = np.concatenate(self._live)
        self._row_of = np.repeat(np.arange(len(widths)), widths)  # for each value
        thresholds = np.array([channel.threshold for channel in channels], np.float32)
        self._thresholds = thresholds[self._row_of // matches] if thresholds.any() else 0.0
        self._changed_in = np.ones(len(widths), np.int64)
        # The same values as they are sent, with the slot in front of each row.
        self._wire = np.concatenate([_with_slots(np.arange(matches), r).ravel() for r in live])
        self._wire_rows = [
            (channel.id, as_items(rows), slice(at * matches, (at + 1) * matches))
            for at, (channel, rows) in enumerate(_split(self._wire, channels, matches, extra=1))
        ]
        self._inexact = [rows for c, rows in _split(self._values, channels, matches) if c.threshold]

    def refresh(self, number: int, started: Slots) -> None:
        if len(started):
            for published in self._inexact:
                published[started] = np.nan
        live = np.concatenate(self._live)
        moved = _moved(live, self._values, self._thresholds)
        rows = self._row_of[moved]
        self._values[moved] = self._wire[moved + rows + 1] = live[moved]
        self._changed_in[rows] = number

    def changes(self, since: int) -> Vectors:
        changed = self._changed_in > since
        for vector_id, rows, own in self._wire_rows:
            yield vector_id, rows.compress(changed[own]).tobytes()


class _WideCopy:
    """The published copy of one wide channel with no threshold, such as a game's observations."""

    def __init__(self, channel: Channel, board: Board) -> None:
        self._id = channel.id
        self._live = as_floats(board[channel.name])
        self._wire = _with_slots(np.arange(len(self._live)), self._live)
        self._changed_in = np.ones(len(self._live), np.int64)

    def refresh(self, number: int, started: Slots) -> None:
        self._changed_in[(self._live != self._wire[:, 1:]).any(axis=1)] = number
        self._wire[:, 1:] = self._live

    def changes(self, since: int) -> Vectors:
        yield self._id, self._wire[self._changed_in > since].tobytes()


class _ByteCopy:
    """The published copy of one channel of bytes, such as a camera's pictures."""

    def __init__(self, channel: Channel, board: Board) -> None:
        self._id = channel.id
        self._live = as_values(board[channel.name]).reshape(-1, channel.width)
        self._rows = self._live.copy()
        self._changed_in = np.ones(len(self._live), np.int64)

    def refresh(self, number: int) -> None:
        self._changed_in[(self._live != self._rows).any(axis=1)] = number
        self._rows[:] = self._live

    def add_changes(self, since: int, update: pb.PackedUpdate) -> None:
        if len(slots := (self._changed_in > since).nonzero()[0]):
            values, data = slots.astype(FLOAT).tobytes(), self._rows[slots].tobytes()
            update.vectors.add(id=self._id, values=values, data=data)


class _SparseCopy:
    """The published copy of one sparse channel. Indices are numbered through all of its rows."""

    def __init__(self, channel: Channel, board: Board) -> None:
        self._channel = channel
        self._width = channel.width
        self._live = as_floats(board[channel.name])
        self._values = self._live.copy()
        self._slots = np.arange(len(self._live))
        self._row_changed_in = np.ones(len(self._live), np.int64)
        self._cell_changed_in = np.ones(self._live.shape, np.int64)
        self._number = 1  # of the last refresh
        self._shortcut: dict[int, Indices] = {}  # its cells, by the number of the one before
        hints = channel.changes_with
        self._hints = [(board[name][field], board[name][field].copy()) for name, field in hints]

    def refresh(self, number: int, started: Slots) -> None:
        if len(started):
            self._values[started] = np.nan
        searched = self._suspects(started)
        moved = _moved(self._live[searched], self._values[searched], self._channel.threshold)
        slots, cells = self._locate(moved, self._slots[searched])
        self._values.put(cells, self._live.take(cells))
        self._cell_changed_in.put(cells, number)
        self._row_changed_in[slots] = number
        self._number, self._shortcut = number, {self._number: cells}

    def changes(self, since: int) -> Vectors:
        cells, width = self._changed_cells(since), self._width
        slots, indices = np.divmod(cells, width)
        rows = np.array((slots, indices, self._values.take(cells)), FLOAT).T
        if len(cells) * CELL_ROW_WIDTH > width:  # some rows may be shorter whole
            shorter = np.bincount(slots) * CELL_ROW_WIDTH > width
            whole, rows = shorter.nonzero()[0], rows[~shorter[slots]]
            yield self._channel.id, _with_slots(whole, self._values[whole]).tobytes()
        yield self._channel.cell_id, rows.tobytes()

    def _suspects(self, started: Slots) -> Slots | slice:
        """The slots in which a cell may have moved."""
        if not self._hints:
            return slice(None)
        suspect = np.zeros(len(self._slots), bool)
        suspect[started] = True
        for live, before in self._hints:
            suspect[_moved(live, before, 0) // live[0].size] = True
            before[:] = live
        return suspect.nonzero()[0]

    def _changed_cells(self, since: int) -> Indices:
        if since in self._shortcut:  # the peer is up to date, as it always is in lockstep
            return self._shortcut[since]
        slots = (self._row_changed_in > since).nonzero()[0]
        return self._locate(np.flatnonzero(self._cell_changed_in[slots] > since), slots)[1]

    def _locate(self, found: Indices, slots: Indices) -> tuple[Indices, Indices]:
        """The slot and the number of each cell that was found among these slots' rows."""
        which, indices = np.divmod(found, self._width)
        return (slots := slots[which]), slots * self._width + indices


def _moved(live: Rows, published: Rows, threshold: Rows | float) -> NDArray[np.intp]:
    """Flat indices. NaN counts as a move, so that it is sent and the receiver reports it."""
    if isinstance(threshold, np.ndarray) or threshold:
        return (~(np.abs(live - published) <= threshold)).ravel().nonzero()[0]
    return (live != published).ravel().nonzero()[0]


def _with_slots(slots: Slots, rows: Rows) -> Rows:
    return np.concatenate((slots[:, None], rows), axis=1, dtype=FLOAT)


def _split(
    values: Rows, channels: Sequence[Channel], matches: int, extra: int = 0
) -> Iterator[tuple[Channel, Rows]]:
    """Each channel with its own rows of `values`, which are `extra` floats wider than it is."""
    for channel in channels:
        own, values = np.split(values, [matches * (channel.width + extra)])
        yield channel, own.reshape(matches, -1)


def as_items(values: Rows) -> Records:
    """The same memory with each row as one item, which NumPy moves several times faster."""
    return values.view((np.void, values[0].nbytes))[:, 0]

"""Keeps a mirror of a board at the other end, by sending what has changed.

The rules kept here:

- The publisher holds one published copy, which follows the board wherever a value has moved past
  its threshold, and the update in which each row or cell last changed. It keeps no history.
- An update holds absolute values for all that changed since the last acknowledged one, so any
  update may be lost.
- An update has at most one vector of each id, and the mirror checks all before it applies any.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from rinkside_proto import link_pb2 as pb
from rinkside_proto.errors import ProtocolError
from rinkside_proto.table import Board, Channel, Field, Records, as_floats

Rows = NDArray[np.float32]
Slots = NDArray[np.integer]
CELL_ROW_WIDTH = 3  # slot, index, value
NO_SLOTS = np.empty(0, np.int32)


class Publisher:
    def __init__(self, channels: Iterable[Channel], board: Board) -> None:
        self._copies = [
            (_GridCopy if channel.cell_id else _RowCopy)(channel, as_floats(board[channel.name]))
            for channel in channels
        ]

    def publish(self, number: int, started: Slots = NO_SLOTS) -> None:
        """Bring the copy up to date, and exactly so in the slots where a match has just started."""
        for copy in self._copies:
            copy.refresh(number, started)

    def changes(self, since: int) -> pb.Update:
        """All that changed after update `since`; everything, if that is 0."""
        update = pb.Update()
        for copy in self._copies:
            for vector_id, rows in copy.changes(since):
                if len(rows):
                    # One copy of memory, where filling the repeated field costs 20 ns a float.
                    packed = pb.PackedVector(id=vector_id, values=rows.tobytes())
                    update.vectors.add().MergeFromString(packed.SerializeToString())
        return update


class _RowCopy:
    """The published copy of a channel whose rows are sent whole."""

    def __init__(self, channel: Channel, live: Rows) -> None:
        self._channel = channel
        self._live = live
        self._values = live.copy()
        self._live_rows, self._rows = _as_items(live), _as_items(self._values)
        self._row_changed = np.ones(len(live), np.int64)
        self._every_column = np.ones(channel.width, bool)
        self._wire_row = _wire_row(channel.width)

    def refresh(self, number: int, started: Slots) -> None:
        moved = self._moved() @ self._every_column  # any(axis=1), which is slow on short rows
        moved[started] = True
        np.putmask(self._rows, moved, self._live_rows)
        self._row_changed[moved] = number

    def changes(self, since: int) -> Iterator[tuple[int, Records]]:
        yield self._channel.id, self._whole_rows((self._row_changed > since).nonzero()[0])

    def _moved(self) -> NDArray[np.bool_]:
        # Both forms count NaN as a move, so that it is sent and the receiver reports it.
        if not self._channel.threshold:
            return self._live != self._values
        return ~(np.abs(self._live - self._values) <= self._channel.threshold)

    def _whole_rows(self, slots: Slots) -> Records:
        rows = np.empty(len(slots), self._wire_row)
        rows["slot"] = slots
        rows["values"] = self._rows.take(slots)
        return rows


class _GridCopy(_RowCopy):
    """The published copy of a grid, which also knows when each cell changed."""

    def __init__(self, channel: Channel, live: Rows) -> None:
        super().__init__(channel, live)
        self._cell_changed = np.ones(live.shape, np.int64)

    def refresh(self, number: int, started: Slots) -> None:
        self._publish(started, started, number)
        cells = np.divmod(np.flatnonzero(self._moved()), self._channel.width)
        self._publish(cells, cells[0], number)

    def _publish(self, where: Slots | tuple[Slots, Slots], slots: Slots, number: int) -> None:
        self._values[where] = self._live[where]
        self._cell_changed[where] = number
        self._row_changed[slots] = number

    def changes(self, since: int) -> Iterator[tuple[int, Records]]:
        width = self._channel.width
        slots = (self._row_changed > since).nonzero()[0]
        which, indices = np.divmod(np.flatnonzero(self._cell_changed[slots] > since), width)
        whole = np.bincount(which, minlength=len(slots)) * CELL_ROW_WIDTH > width
        yield self._channel.id, self._whole_rows(slots[whole])
        single = ~whole[which]
        cells = slots[which[single]], indices[single]
        yield self._channel.cell_id, np.stack((*cells, self._values[cells]), axis=1, dtype="<f4")


class Mirror:
    """Writes a peer's updates into a board."""

    def __init__(self, channels: Iterable[Channel], board: Board) -> None:
        self._readers: dict[int, _RowReader] = {}
        for channel in channels:
            values = as_floats(board[channel.name])
            self._readers[channel.id] = _RowReader(channel, values)
            if channel.cell_id:
                self._readers[channel.cell_id] = _CellReader(channel, values)

    def apply(self, update: pb.Update) -> None:
        checked: dict[_RowReader, Rows] = {}
        for vector in update.vectors:
            if (reader := self._readers.get(vector.id)) is None:
                raise ProtocolError(f"vector id {vector.id} is not in the channel table")
            if reader in checked:
                raise ProtocolError(f"vector id {vector.id} comes twice in one update")
            # Two copies of memory, where reading the repeated field costs 50 ns a float.
            packed = pb.PackedVector.FromString(vector.SerializeToString())
            checked[reader] = reader.check(np.frombuffer(packed.values, "<f4"))
        for reader, rows in checked.items():
            reader.write(rows)


def parse_update(payload: bytes) -> pb.Update:
    try:
        return pb.Update.FromString(payload)
    except DecodeError as error:
        raise ProtocolError("an update is not a protobuf Update message") from error


class _RowReader:
    """Checks and writes rows of (slot, every value of the channel)."""

    def __init__(self, channel: Channel, values: Rows) -> None:
        self._name = channel.name
        self._values = values
        self._rows = _as_items(values)
        self._wire_row = _wire_row(channel.width)
        self._fields = (Field("slot", 0, len(values) - 1, whole=True), *self._columns(channel))
        self._low = np.array([field.low for field in self._fields], np.float32)
        self._high = np.array([field.high for field in self._fields], np.float32)
        self._whole = np.array([field.whole for field in self._fields])

    def _columns(self, channel: Channel) -> tuple[Field, ...]:
        return channel.fields * (channel.width // len(channel.fields))

    def check(self, values: Rows) -> Rows:
        if len(values) % len(self._fields):
            raise ProtocolError(
                f"channel {self._name!r} has {len(values)} values, not rows of {len(self._fields)}"
            )
        rows = values.reshape(-1, len(self._fields))
        # NumPy's inner loop follows memory, and is quick only if it is long.
        laid_out = np.asfortranarray(rows) if len(rows) > len(self._fields) else rows
        nearest = np.minimum(np.maximum(laid_out, self._low), self._high)
        invalid = np.where(self._whole, np.floor(nearest), nearest) != laid_out
        if invalid.any():
            row, column = np.argwhere(invalid)[0]
            field = self._fields[column]
            raise ProtocolError(
                f"{self._name}.{field.name} is {rows[row, column]:g} in slot {rows[row, 0]:g}, but "
                f"must be a {'whole ' * field.whole}number from {field.low:g} to {field.high:g}"
            )
        return rows

    def write(self, rows: Rows) -> None:
        records = rows.view(self._wire_row)[:, 0]
        self._rows[records["slot"].astype(np.intp)] = records["values"]


class _CellReader(_RowReader):
    """Checks and writes a grid's rows of (slot, index, value)."""

    def _columns(self, channel: Channel) -> tuple[Field, ...]:
        return Field("index", 0, channel.width - 1, whole=True), channel.fields[0]

    def write(self, rows: Rows) -> None:
        slots, indices = rows[:, :2].astype(np.intp).T
        self._values[slots, indices] = rows[:, 2]


def _wire_row(width: int) -> np.dtype[np.void]:
    return np.dtype([("slot", "<f4"), ("values", np.void, 4 * width)])


def _as_items(values: Rows) -> Records:
    """The same memory with each row as one item, which NumPy moves several times faster."""
    return values.view((np.void, values[0].nbytes))[:, 0]

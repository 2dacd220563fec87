"""Writes a peer's updates into a board. It checks all of an update before it applies any."""

from collections.abc import Iterable

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from rinkside_proto import link_pb2 as pb
from rinkside_proto.deltas import FLOAT, Rows, as_items
from rinkside_proto.errors import ProtocolError
from rinkside_proto.table import Board, Channel, Field, as_values


def parse_update(payload: bytes) -> pb.Update:
    try:
        return pb.Update.FromString(payload)
    except DecodeError as error:
        raise ProtocolError("an update is not a protobuf Update message") from error


class Mirror:
    """Writes a peer's updates into a board."""

    def __init__(self, channels: Iterable[Channel], board: Board) -> None:
        self._readers: dict[int, _RowReader] = {}
        for channel in channels:
            values = as_values(board[channel.name]).reshape(-1, channel.width)
            reader = _ByteReader if channel.holds_bytes else _RowReader
            self._readers[channel.id] = reader(channel, values)
            if channel.cell_id:
                self._readers[channel.cell_id] = _CellReader(channel, values)

    def apply(self, update: pb.Update | pb.PackedUpdate) -> None:
        """Apply all of the update, or raise ProtocolError and apply none."""
        vectors: dict[_RowReader, bytes] = {}
        # However the peer wrote its floats, protobuf writes them packed.
        for vector in pb.PackedUpdate.FromString(update.SerializeToString()).vectors:
            if (reader := self._readers.get(vector.id)) is None:
                raise ProtocolError(f"vector id {vector.id} is not in the channel table")
            if reader in vectors:
                raise ProtocolError(f"vector id {vector.id} comes twice in one update")
            vectors[reader] = vector.values
            if isinstance(reader, _ByteReader):
                reader.stage(vector.data, reader.count_rows(vector.values))
        if len(_invalid(vectors)):
            for reader, data in vectors.items():
                if len(invalid := _invalid({reader: data})):
                    raise ProtocolError(reader.explain(data, invalid[0]))
        for reader, data in vectors.items():
            reader.write(data)


def _invalid(vectors: dict[_RowReader, bytes]) -> NDArray[np.intp]:
    """Where a value does not fit its field, in all the vectors end to end."""
    lows, highs, wholes = [], [], []
    for reader, data in vectors.items():
        rows = reader.count_rows(data)
        lows.append(reader.lows * rows)
        highs.append(reader.highs * rows)
        wholes.append(reader.wholes * rows)
    values = np.frombuffer(b"".join(vectors.values()), FLOAT)
    valid = values >= np.frombuffer(b"".join(lows), FLOAT)
    valid &= values <= np.frombuffer(b"".join(highs), FLOAT)
    if len(outside := (~valid).nonzero()[0]):
        return outside
    return (np.frombuffer(b"".join(wholes), bool) & (np.floor(values) != values)).nonzero()[0]


class _RowReader:
    """Reads rows of (slot, every value of the channel)."""

    def __init__(self, channel: Channel, values: Rows) -> None:
        self._name = channel.name
        self._values = values
        self._rows = as_items(values)
        self._wire_row = np.dtype([("slot", FLOAT), ("values", self._rows.dtype)])
        self._fields = (Field("slot", 0, len(values) - 1, whole=True), *self._columns(channel))
        # What one row allows, as bytes, which are the quickest thing to repeat for each row.
        self.lows = np.array([field.low for field in self._fields], FLOAT).tobytes()
        self.highs = np.array([field.high for field in self._fields], FLOAT).tobytes()
        self.wholes = bytes(field.whole for field in self._fields)

    def _columns(self, channel: Channel) -> tuple[Field, ...]:
        return channel.fields * (channel.width // len(channel.fields))

    def count_rows(self, data: bytes) -> int:
        rows, rest = divmod(len(data), len(self.lows))
        if rest:
            raise ProtocolError(
                f"channel {self._name!r} has {len(data) // FLOAT.itemsize} values, "
                f"not rows of {len(self._fields)}"
            )
        return rows

    def explain(self, data: bytes, index: int) -> str:
        values, column = np.frombuffer(data, FLOAT), index % len(self._fields)
        field, slot = self._fields[column], values[index - column]
        return (
            f"{self._name}.{field.name} is {values[index]:g} in slot {slot:g}, but "
            f"must be a {'whole ' * field.whole}number from {field.low:g} to {field.high:g}"
        )

    def write(self, data: bytes) -> None:
        rows = np.frombuffer(data, self._wire_row)
        self._rows.put(rows["slot"].astype(np.intp), rows["values"])


class _CellReader(_RowReader):
    """Reads a sparse channel's rows of (slot, index, value)."""

    def _columns(self, channel: Channel) -> tuple[Field, ...]:
        return Field("index", 0, channel.width - 1, whole=True), channel.fields[0]

    def write(self, data: bytes) -> None:
        cells = np.frombuffer(data, FLOAT)
        self._values[cells[0::3].astype(np.intp), cells[1::3].astype(np.intp)] = cells[2::3]


class _ByteReader(_RowReader):
    """Reads a list of slots, whose rows come beside it as bytes."""

    def _columns(self, channel: Channel) -> tuple[Field, ...]:
        return ()

    def stage(self, data: bytes, rows: int) -> None:
        """Hold the rows until `write` gets their slots."""
        if len(data) != rows * self._rows.itemsize:
            raise ProtocolError(
                f"channel {self._name!r} has {len(data)} bytes for {rows} slots, "
                f"not rows of {self._rows.itemsize}"
            )
        self._staged = np.frombuffer(data, self._rows.dtype)

    def write(self, data: bytes) -> None:
        self._rows.put(np.frombuffer(data, FLOAT).astype(np.intp), self._staged)

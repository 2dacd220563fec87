"""Writes a run's TensorBoard events."""

import io
import textwrap
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary, SummaryMetadata
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

from rinkside_proto.errors import writing

FILE_BYTES = 2**19  # then the next file begins, since S3 is sent a growing one whole each time
HEAT_PIXELS = 10  # for each cell
COLD, WARM, HOT = "#101828", "#d9480f", "#fff3bf"


class EventWriter:
    def __init__(self, folder: Path, steps: int) -> None:
        """Whatever was charted after `steps` has been lost, so TensorBoard is told to drop it."""
        folder.mkdir(parents=True, exist_ok=True)
        self._path = _new_file(folder)
        self._write(steps + 1, session_log=SessionLog(status=SessionLog.START))

    def scalars(self, scalars: Mapping[str, float], steps: int) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self.summary(Summary(value=values), steps)

    def text(self, tag: str, lines: Iterable[str], steps: int) -> None:
        """Indented as code, or TensorBoard would read users' names as Markdown."""
        wrapped = "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)
        metadata = SummaryMetadata(plugin_data=SummaryMetadata.PluginData(plugin_name="text"))
        tensor = make_tensor_proto(textwrap.indent(wrapped, " " * 4))
        self.summary(
            Summary(value=[Summary.Value(tag=tag, metadata=metadata, tensor=tensor)]), steps
        )

    def picture(self, tag: str, encoded: bytes, steps: int) -> None:
        """A PNG, or a GIF, which TensorBoard plays."""
        width, height = Image.open(io.BytesIO(encoded)).size
        image = Summary.Image(width=width, height=height, encoded_image_string=encoded)
        self.summary(Summary(value=[Summary.Value(tag=tag, image=image)]), steps)

    def heat_map(self, tag: str, counts: NDArray[np.float64], steps: int) -> None:
        """counts[row, column], with the first row at the bottom."""
        heat = Image.fromarray((255 * np.sqrt(counts[::-1] / counts.max())).astype(np.uint8))
        heat = ImageOps.scale(heat, HEAT_PIXELS, Image.Resampling.NEAREST)
        encoded = io.BytesIO()
        ImageOps.colorize(heat, COLD, HOT, WARM).save(encoded, "PNG")
        self.picture(tag, encoded.getvalue(), steps)

    def summary(self, summary: Summary, steps: int) -> None:
        self._write(steps, summary=summary)

    def _write(self, steps: int, **content: object) -> None:
        if self._path.stat().st_size > FILE_BYTES:
            self._path = _new_file(self._path.parent)
        _append(self._path, step=steps, **content)


def _new_file(folder: Path) -> Path:
    """TensorBoard reads a folder's files in the order of their names."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    path = folder / f"events.out.tfevents.{seconds}.{nanoseconds:09d}"
    _append(path, file_version="brain.Event:2")
    return path


def _append(path: Path, **content: object) -> None:
    with writing(path), path.open("ab") as file:
        RecordWriter(file).write(Event(wall_time=time.time(), **content).SerializeToString())

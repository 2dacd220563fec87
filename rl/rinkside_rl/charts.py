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
from tensorboard.summary.writer.event_file_writer import EventFileWriter
from tensorboard.util.tensor_util import make_tensor_proto

HEAT_PIXELS = 10  # for each cell
COLD, WARM, HOT = "#101828", "#d9480f", "#fff3bf"


class Charts:
    def __init__(self, folder: Path, steps: int) -> None:
        """Whatever was charted after `steps` has been lost, so TensorBoard is told to drop it."""
        self._writer = EventFileWriter(str(folder))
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

    def close(self) -> None:
        self._writer.close()

    def _write(self, steps: int, **content: object) -> None:
        self._writer.add_event(Event(wall_time=time.time(), step=steps, **content))
        self._writer.flush()

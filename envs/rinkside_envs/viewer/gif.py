"""Pictures that need no display: a GIF of some footage, or one still."""

import io
from collections.abc import Iterator

import numpy as np
import pygame
from PIL import Image

from rinkside_envs.display_names import seat_names
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.camera import Camera, Footage
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, GameInfo

FRAMES_PER_SECOND = 20  # a GIF counts in hundredths of a second, so this divides 100
MAX_SECONDS = 60.0  # of running time; every frame is held in memory
LAST_FRAME_MILLISECONDS = 1_000
SHRINK = 2
COLOURS = 127  # one more stands for "as in the frame before"
PALETTE_SAMPLES = 4

_ACCENTS = (paint.WHITE, paint.GREEN, paint.AMBER, paint.RED, *paint.SEAT_COLOURS)


def check_length(seconds: float, speed: float) -> None:
    if seconds / speed > MAX_SECONDS:
        raise UserError(
            f"the GIF would run for {seconds / speed:g} s, and the limit is {MAX_SECONDS:g} s; "
            "take fewer seconds or a higher speed"
        )


def film(
    camera: Camera,
    footage: Footage,
    start: float,
    seconds: float,
    speed: float = 1.0,
    rate: int = FRAMES_PER_SECOND,
) -> bytes:
    """A GIF at half size. It ends early if the footage does."""
    if start > footage.seconds:
        raise UserError(f"the match lasts {footage.seconds:.1f} s, so nothing is at {start:g} s")
    seconds = min(seconds, footage.seconds - start)
    check_length(seconds, speed)
    stop, step = start + seconds, speed / rate
    palette = _palette(list(_frames(camera, footage, np.linspace(start, stop, PALETTE_SAMPLES), 0)))
    moments = np.linspace(start, stop, round(seconds / step) + 1)
    first, *others = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in _frames(camera, footage, moments, step)
    )
    durations = [1_000 // rate] * len(others) + [LAST_FRAME_MILLISECONDS]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=others, duration=durations, loop=0)
    return file.getvalue()


def still(info: GameInfo, board: Board, slot: int = 0) -> Image.Image:
    """One match as it stands, at full size."""
    match = {name: records[slot : slot + 1] for name, records in board.items()}
    return _image(Camera(info.name).shoot(match, seat_names(info, match["seats"][0], {}), 0.0))


def _frames(
    camera: Camera, footage: Footage, moments: np.ndarray, elapsed: float
) -> Iterator[Image.Image]:
    camera.cut()
    for moment in moments:
        footage.seek(moment)
        yield _image(camera.shoot(footage.board, footage.names, elapsed)).reduce(SHRINK)


def _image(picture: pygame.Surface) -> Image.Image:
    return Image.frombytes("RGB", picture.get_size(), pygame.image.tobytes(picture, "RGB"))


def _palette(samples: list[Image.Image]) -> Image.Image:
    """One for all frames, so that what stands still stays the same and is stored once.

    Shades of the accent colours are added, since a spark may show in none of the samples.
    """
    shades = [paint.mix(paint.PANEL, each, share / 8) for each in _ACCENTS for share in range(9)]
    pixels = [np.asarray(sample)[::2, ::2].reshape(-1, 3) for sample in samples]
    pixels.append(np.repeat(np.array(shades, np.uint8), len(pixels[0]) // 200, axis=0))
    return Image.fromarray(np.concatenate(pixels)[None]).quantize(
        COLOURS, Image.Quantize.MAXCOVERAGE
    )

"""Colours, text and glows that give every game's picture the same look."""

import functools

import numpy as np
import pygame

Colour = tuple[int, int, int]
Pixel = tuple[float, float]

NIGHT = (11, 15, 28)
PANEL = (21, 28, 48)
LINE = (48, 61, 96)
MUTED = (136, 150, 184)
WHITE = (238, 243, 255)
GREEN = (88, 222, 152)
AMBER = (255, 196, 77)
RED = (255, 88, 88)
SEAT_COLOURS = ((64, 196, 255), (255, 105, 150))

ELLIPSIS = "..."
MAX_TEXT_LENGTH = 200


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """`first`, moved this share of the way to `second`."""
    red, green, blue, _ = pygame.Color(first).lerp(second, min(max(share, 0.0), 1.0))
    return red, green, blue


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def write(
    picture: pygame.Surface,
    text: str,
    size: int,
    colour: Colour = WHITE,
    *,
    width: int | None = None,
    **place: Pixel,
) -> pygame.Rect:
    """Write one line, cut to `width` pixels, at a place such as `center=(x, y)` or `midleft=`."""
    lettering = _lettering(text[:MAX_TEXT_LENGTH], size, colour, width or picture.get_width())
    return picture.blit(lettering, lettering.get_rect(**place))


def bar(picture: pygame.Surface, rect: pygame.Rect, share: float, colour: Colour) -> None:
    """A rounded gauge, filled from the left."""
    pygame.draw.rect(picture, LINE, rect, border_radius=rect.height // 2)
    filled = (rect.topleft, (round(rect.width * min(max(share, 0.0), 1.0)), rect.height))
    pygame.draw.rect(picture, colour, filled, border_radius=rect.height // 2)


def glow(picture: pygame.Surface, centre: Pixel, radius: int, colour: Colour) -> None:
    """Add light that fades to nothing at `radius`."""
    halo = _halo(radius, colour)
    picture.blit(halo, halo.get_rect(center=centre), special_flags=pygame.BLEND_RGB_ADD)


@functools.cache
def _font(size: int) -> pygame.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # a user's environment may quit pygame as it closes
    return pygame.Font(None, size)


@functools.lru_cache(maxsize=256)
def _lettering(text: str, size: int, colour: Colour, width: int) -> pygame.Surface:
    font = _font(size)
    shown = kept = "".join(letter if letter.isprintable() else "?" for letter in text)
    while kept and font.size(shown)[0] > width:
        kept = kept[:-1]
        shown = kept + ELLIPSIS
    return font.render(shown, True, colour)


@functools.lru_cache(maxsize=256)
def _halo(radius: int, colour: Colour) -> pygame.Surface:
    axis = np.linspace(-1, 1, 2 * radius)
    light = np.clip(1 - np.hypot(axis[:, None], axis), 0, 1) ** 2
    return pygame.surfarray.make_surface((light[:, :, None] * colour).astype(np.uint8))

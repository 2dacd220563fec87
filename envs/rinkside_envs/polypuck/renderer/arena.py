"""The rink and what stands on it. The game's y points up, and the picture's down."""

import functools

import numpy as np
import pygame

from rinkside_envs.polypuck import rules
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.paint import SEAT_COLOURS, Colour, Pixel
from rinkside_proto.table import Board

CELL = 30  # pixels
RINK = pygame.Rect(32, 100, rules.COLUMNS * CELL, rules.ROWS * CELL)
SIZE = (RINK.right + 32, RINK.bottom + 16)
FLAME = (255, 140, 40)
GOAL_GLOW = 44  # pixels
PATH_DOT_SECONDS = 1 / 30

# A block shows its health as a die does.
_PIPS = (
    (),
    ((0, 0),),
    ((-1, -1), (1, 1)),
    ((-1, -1), (0, 0), (1, 1)),
    ((-1, -1), (1, -1), (-1, 1), (1, 1)),
    ((-1, -1), (1, -1), (0, 0), (-1, 1), (1, 1)),
)


def to_pixel(x: float, y: float) -> Pixel:
    return RINK.centerx + float(x) * CELL, RINK.centery - float(y) * CELL


def to_cells(pixel: Pixel) -> tuple[float, float]:
    return (pixel[0] - RINK.centerx) / CELL, (RINK.centery - pixel[1]) / CELL


def block_centre(row: int, column: int) -> Pixel:
    return to_pixel(column - rules.HALF_LENGTH + 0.5, row - rules.HALF_WIDTH + 0.5)


def block_owner(column: int) -> int:
    return int(column >= rules.HALF_LENGTH)


@functools.cache
def backdrop() -> pygame.Surface:
    picture = pygame.Surface(SIZE, depth=32)
    picture.fill(paint.NIGHT)
    pygame.draw.rect(picture, paint.LINE, RINK.inflate(8, 8), border_radius=8)
    picture.fill(paint.PANEL, RINK)
    for row, column in np.ndindex(rules.ROWS // 2 - 1, rules.COLUMNS // 2 - 1):
        corner = (RINK.left + (column + 1) * 2 * CELL, RINK.top + (row + 1) * 2 * CELL)
        picture.fill(paint.mix(paint.PANEL, paint.LINE, 0.7), (*np.subtract(corner, 1), 2, 2))
    picture.fill(paint.LINE, (RINK.centerx - 2, RINK.top, 4, RINK.height))
    pygame.draw.aacircle(picture, paint.LINE, RINK.center, 3 * CELL + 2, width=4)
    pygame.draw.aacircle(picture, paint.LINE, RINK.center, 8)
    for colour, edge, inward in zip(
        SEAT_COLOURS, (RINK.left, RINK.right - 1), (1, -1), strict=True
    ):
        for depth in range(-4, GOAL_GLOW):
            share = 1 if depth < 0 else 0.35 * (1 - depth / GOAL_GLOW) ** 2
            line = (edge + inward * depth, RINK.top, 1, RINK.height)
            picture.fill(paint.mix(paint.PANEL, colour, share), line)
    return picture


def draw_blocks(picture: pygame.Surface, board: Board) -> None:
    health = board["blocks"]["health"][0]
    for row, column in np.argwhere(health).tolist():
        block = _block(SEAT_COLOURS[block_owner(column)], int(health[row, column]))
        picture.blit(block, block.get_rect(center=block_centre(row, column)))


def draw_bodies(picture: pygame.Surface, board: Board) -> None:
    for seat, (x, y) in enumerate(board["paddles"][0].tolist()):
        pair, side = divmod(seat, rules.SIDES)
        colour = SEAT_COLOURS[side]
        centre, radius = to_pixel(x, y), rules.PADDLE_RADIUS * CELL
        paint.glow(picture, centre, 2 * CELL, paint.mix((0, 0, 0), colour, 0.55))
        pygame.draw.aacircle(picture, colour, centre, radius)
        pygame.draw.aacircle(picture, paint.mix(colour, paint.NIGHT, 0.7), centre, radius * 0.76)
        core = paint.mix(colour, paint.WHITE, 0.5)  # a ring tells the second pair from the first
        pygame.draw.aacircle(picture, core, centre, radius * 0.4, width=3 * pair)
    for x, y, flying in board["fireballs"][0].tolist():
        if flying:
            _ball(picture, to_pixel(x, y), rules.FIREBALL_RADIUS, paint.AMBER, FLAME)
    x, y, *_ = board["puck"][0].tolist()
    _ball(picture, to_pixel(x, y), rules.PUCK_RADIUS, paint.WHITE, paint.MUTED)


def draw_puck_path(picture: pygame.Surface, board: Board) -> None:
    """The home lines, and the puck's way to the next wall if nothing touches it."""
    wall_x = rules.HALF_LENGTH - board["match"]["block_columns"][0]
    for colour, sign in zip(SEAT_COLOURS, (-1, 1), strict=True):
        left, _ = to_pixel(sign * (wall_x - rules.HOME_GAP), 0)
        picture.fill(paint.mix(paint.PANEL, colour, 0.5), (left - 1, RINK.top, 2, RINK.height))
    x, y, vx, vy = board["puck"][0].tolist()
    max_y = rules.HALF_WIDTH - rules.PUCK_RADIUS
    for _ in range(round(3 / PATH_DOT_SECONDS)):
        x, y = x + vx * PATH_DOT_SECONDS, y + vy * PATH_DOT_SECONDS
        if abs(y) > max_y:
            y, vy = np.copysign(2 * max_y, y) - y, -vy
        if abs(x) > wall_x and x * vx > 0:
            break
        pygame.draw.aacircle(picture, paint.GREEN, to_pixel(x, y), 2.5)


def _ball(
    picture: pygame.Surface, centre: Pixel, radius: float, core: Colour, halo: Colour
) -> None:
    paint.glow(picture, centre, CELL + 6, halo)
    pygame.draw.aacircle(picture, core, centre, radius * CELL)


@functools.cache
def _block(colour: Colour, health: int) -> pygame.Surface:
    """Drawn large and shrunk, for smooth corners."""
    large = pygame.Surface((4 * CELL, 4 * CELL), pygame.SRCALPHA)
    face = paint.mix(paint.PANEL, colour, 0.1 + 0.9 * health / rules.MAX_HEALTH)
    large.fill((*face, 0))
    rect = large.get_rect().inflate(-8, -8)
    pygame.draw.rect(large, face, rect, border_radius=20)
    pygame.draw.rect(large, paint.mix(face, colour, 0.4), rect, width=8, border_radius=20)
    pip = paint.mix(face, paint.NIGHT, 0.45) if health > 2 else paint.mix(face, colour, 0.7)
    for across, down in _PIPS[health]:
        pygame.draw.circle(large, pip, (rect.centerx + 24 * across, rect.centery + 24 * down), 9)
    return pygame.transform.smoothscale(large, (CELL, CELL))

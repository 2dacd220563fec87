"""A shell with its trail, and its blast. Both follow from the board, so seeking shows them too."""

import math

import pygame

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.bazooka import position
from rinkside_envs.artillery.renderer.landscape import CELL, FIELD, to_pixel
from rinkside_envs.artillery.rules import Stage
from rinkside_envs.artillery.state import Point
from rinkside_envs.viewer import paint
from rinkside_proto.table import Board

PUFF_TICKS = 3  # between the dots of a trail
TRAIL_TICKS = 90
BLAST_TICKS = 24
SPARKS = 14


def draw(picture: pygame.Surface, board: Board) -> None:
    x, y, vx, vy, flight = board["shell"][0].tolist()
    if not flight:
        return

    def at(tick: float) -> pygame.Vector2:
        return to_pixel(position(Point(x, y), Point(vx, vy), float(tick)))

    turn = board["turn"][0]
    age = float(turn["stage_ticks"]) + flight * (turn["stage"] != Stage.FLIGHT)
    first = max(int(age - TRAIL_TICKS), 0) // PUFF_TICKS * PUFF_TICKS
    for tick in range(first, int(min(age, flight)), PUFF_TICKS):
        colour = paint.mix(paint.WHITE, paint.LINE, (age - tick) / TRAIL_TICKS)
        pygame.draw.circle(picture, colour, at(tick), 2)
    if age < flight:
        shell = at(age)
        shell.y = max(shell.y, FIELD.top + 6)  # above the picture, it rides along the top
        pygame.draw.circle(picture, paint.AMBER, shell, 6)
    elif age < flight + BLAST_TICKS:
        _draw_blast(picture, at(flight), (age - flight) / BLAST_TICKS)


def _draw_blast(picture: pygame.Surface, centre: pygame.Vector2, share: float) -> None:
    reach = rules.BLAST_RADIUS * CELL
    colour = paint.mix(paint.AMBER, paint.RED, share)
    light = paint.mix(colour, (0, 0, 0), round(share, 1))
    paint.glow(picture, (centre.x, centre.y), round(1.5 * reach), light)
    pygame.draw.circle(picture, paint.WHITE, centre, rules.CRATER_RADIUS * CELL * (1 - 3 * share))
    for spark in range(SPARKS):
        away = pygame.Vector2(reach * math.sqrt(share), 0).rotate(360 * spark / SPARKS)
        pygame.draw.circle(picture, colour, centre + away * (1 - 0.3 * (spark % 2)), 5 - 4 * share)

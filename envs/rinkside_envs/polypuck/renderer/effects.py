"""Trails, sparks and the flash of a goal: what shows the change from one board to the next."""

import itertools
import math
from collections import deque
from typing import NamedTuple

import numpy as np
import pygame

from rinkside_envs.polypuck import rules
from rinkside_envs.polypuck.renderer.arena import (
    CELL,
    FLAME,
    RINK,
    block_centre,
    block_owner,
    to_pixel,
)
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.paint import SEAT_COLOURS, Colour, Pixel
from rinkside_proto.table import Board

TRAIL_SECONDS = 0.2
SPARK_SECONDS = 0.45
SPARKS = 7  # from one hit
SPARK_REACH = 1.6 * CELL
GOAL_SECONDS = 1.0
MAX_STRIDE = 6 * CELL  # a body that moves further between two pictures has jumped


class _Event(NamedTuple):
    time: float
    place: Pixel
    colour: Colour


class _Trail:
    def __init__(self, colour: Colour, radius: float) -> None:
        self._colour = colour
        self._radius = radius * CELL
        self._points: deque[tuple[float, Pixel]] = deque()

    def follow(self, now: float, place: Pixel, showing: bool = True) -> None:
        points = self._points
        if not showing or (points and math.dist(points[-1][1], place) > MAX_STRIDE):
            points.clear()
        if showing and (not points or points[-1][0] < now):
            points.append((now, place))
        while points and points[0][0] < now - TRAIL_SECONDS:
            points.popleft()

    def draw(self, picture: pygame.Surface, now: float) -> None:
        for (begun, start), (ended, end) in itertools.pairwise(self._points):
            for share in np.linspace(0, 1, int(math.dist(start, end) / 3) + 1, endpoint=False):
                life = 1 - (now - begun - share * (ended - begun)) / TRAIL_SECONDS
                colour = paint.mix(paint.PANEL, self._colour, 0.6 * life)
                place = pygame.Vector2(start).lerp(end, share)
                pygame.draw.circle(picture, colour, place, self._radius * (0.25 + 0.65 * life))


class Effects:
    def __init__(self) -> None:
        self._now = 0.0
        self._before: Board | None = None
        self._puck = _Trail(paint.WHITE, rules.PUCK_RADIUS)
        colours = SEAT_COLOURS * 2  # enough for doubles
        self._dashes = [_Trail(colour, rules.PADDLE_RADIUS) for colour in colours]
        self._fireballs = [_Trail(FLAME, rules.FIREBALL_RADIUS) for _ in colours]
        self._hits: list[_Event] = []
        self._goal: _Event | None = None

    def follow(self, board: Board, elapsed: float) -> None:
        self._now = now = self._now + elapsed
        self._puck.follow(now, to_pixel(*board["puck"][0].tolist()[:2]))
        for seat in range(board["seats"].shape[1]):
            x, y, flying = board["fireballs"][0, seat].tolist()
            self._fireballs[seat].follow(now, to_pixel(x, y), bool(flying))
            wait = board["ready_at"]["dash"][0, seat] - board["clock"]["tick"][0]
            dashing = wait > rules.DASH_COOLDOWN_TICKS - rules.DASH_TICKS
            self._dashes[seat].follow(now, to_pixel(*board["paddles"][0, seat].tolist()), dashing)
        self._hits = [hit for hit in self._hits if now - hit.time < SPARK_SECONDS]
        if self._before and elapsed:
            self._notice_changes(self._before, board)
        self._before = {name: board[name].copy() for name in ("blocks", "score")}

    def draw(self, picture: pygame.Surface) -> None:
        if self._goal and (age := (self._now - self._goal.time) / GOAL_SECONDS) < 1:
            colour = paint.mix(self._goal.colour, paint.PANEL, age**2)
            pygame.draw.aacircle(picture, colour, self._goal.place, 30 + 260 * age**0.5, width=6)
            paint.write(picture, "GOAL", 96, colour, center=(RINK.centerx, RINK.top + 3 * CELL))
        for trail in (*self._dashes, *self._fireballs, self._puck):
            trail.draw(picture, self._now)
        for hit in self._hits:
            age = (self._now - hit.time) / SPARK_SECONDS
            for spark in range(SPARKS):
                # The golden angle scatters them evenly, and the same in every showing.
                reach = SPARK_REACH * age**0.5 * (0.5 + spark / SPARKS / 2)
                flight = pygame.Vector2(reach, 0).rotate(137.5 * spark + sum(hit.place))
                colour = paint.mix(paint.WHITE, hit.colour, 2 * age)
                pygame.draw.circle(picture, colour, flight + hit.place, 1 + 4 * (1 - age))

    def _notice_changes(self, before: Board, board: Board) -> None:
        damaged = board["blocks"]["health"][0] < before["blocks"]["health"][0]
        for row, column in np.argwhere(damaged).tolist():
            colour = SEAT_COLOURS[block_owner(column)]
            self._hits.append(_Event(self._now, block_centre(row, column), colour))
        for seat in (board["score"]["goals"][0] > before["score"]["goals"][0]).nonzero()[0]:
            goal = (RINK.midright, RINK.midleft)[seat]
            self._goal = _Event(self._now, goal, SEAT_COLOURS[seat])

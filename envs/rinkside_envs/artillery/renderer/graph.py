"""The overlay: the navigation graph of the ground as it is now, and the pathfinder's next edge."""

import functools
from collections.abc import Iterator

import numpy as np
import pygame

from rinkside_envs.artillery import navigation
from rinkside_envs.artillery.renderer.landscape import to_pixel
from rinkside_envs.artillery.rules import COLUMNS, ROWS, Edge, Stage
from rinkside_envs.artillery.state import TERRAIN, Point, Record
from rinkside_envs.viewer import paint
from rinkside_proto.table import Board

COLOURS = {
    Edge.WALK: paint.WHITE,
    Edge.DROP: paint.MUTED,
    Edge.JUMP: paint.AMBER,
    Edge.DOUBLE_JUMP: (190, 130, 255),
}
LIFT = 0.4  # cells above the ground
BULGES = {Edge.WALK: 0.0, Edge.DROP: 0.3, Edge.JUMP: 1.5, Edge.DOUBLE_JUMP: 2.5}  # cells

Curve = list[pygame.Vector2]


def draw(picture: pygame.Surface, board: Board) -> None:
    for edge, curve in _curves(board["terrain"][0].tobytes()):
        pygame.draw.lines(picture, COLOURS[edge], False, curve, 2)
        if edge == Edge.WALK:
            pygame.draw.circle(picture, COLOURS[edge], curve[0], 3)
    route = board["route"][0]
    if route["edge"] and board["turn"]["stage"][0] == Stage.CONTROL:
        ends = (Point(route[f"{end}_x"], route[f"{end}_y"]) for end in ("from", "to"))
        pygame.draw.lines(picture, paint.GREEN, False, _curve(Edge(route["edge"]), *ends), 5)


@functools.lru_cache(maxsize=2)
def _curves(terrain: bytes) -> list[tuple[Edge, Curve]]:
    chart = np.zeros(1, navigation.CHART)[0]
    navigation.survey(chart, np.frombuffer(terrain, TERRAIN).copy()[0])
    return [(edge, _curve(edge, start, end)) for edge, start, end in _edges(chart)]


def _edges(chart: Record) -> Iterator[tuple[Edge, Point, Point]]:
    """Of the leaps that reach a spot from one side, only the cheapest: all would be a thicket."""
    found = np.empty(navigation.MAX_ARRIVALS, navigation.STEP)
    for column in range(COLUMNS):
        spots = navigation.spots_in(chart, column)
        for spot in (column * ROWS + row for row in range(ROWS) if spots >> row & 1):
            count, sides = navigation.arrivals(chart, spot, found), set()
            for _, origin, edge, _ in sorted(found[:count].tolist()):
                if edge < Edge.JUMP or (origin < spot) not in sides:
                    yield Edge(edge), navigation.feet_at(origin), navigation.feet_at(spot)
                if edge >= Edge.JUMP:
                    sides.add(origin < spot)


def _curve(edge: Edge, start: Point, end: Point) -> Curve:
    """A sketch of the way: a Bézier curve that bulges above the higher end."""
    bulge = BULGES[edge]
    lower = start if start.y < end.y else end
    x = (start.x + end.x) / 2 if start.y == end.y else lower.x
    points = np.array([start, (x, max(start.y, end.y) + bulge), end], float) + np.array([0, LIFT])
    t = np.linspace(0, 1, 12 if bulge else 2)[:, None]
    curve = (1 - t) ** 2 * points[0] + 2 * t * (1 - t) * points[1] + t**2 * points[2]
    return [to_pixel(point) for point in curve.tolist()]

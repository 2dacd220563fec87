import math

import pygame
import pytest

from rinkside_envs.artillery.renderer import Renderer, graph
from rinkside_envs.artillery.renderer.figure import Figure
from rinkside_envs.artillery.renderer.landscape import GRASS, to_pixel
from rinkside_envs.artillery.renderer.ragdoll import BONES, UPRIGHT, upright
from rinkside_envs.artillery.rules import Edge, Stage, Stance
from rinkside_envs.viewer.renderer import Controls, Scene
from tests.envs.artillery.field import Field


def picture_of(field, overlay=False):
    picture = pygame.Surface(Renderer.size, depth=32)
    Renderer().draw(picture, Scene(field.board, ("a", "b"), overlay=overlay))
    return picture


def shows(picture, colour):
    return bool((pygame.surfarray.array3d(picture) == colour).all(axis=2).any())


def test_a_crater_shows():
    field = Field.drawn("A" + "." * 29 + "B " + "#" * 48)
    place = to_pixel((12.5, 1.9))
    assert picture_of(field).get_at(place)[:3] == GRASS
    field.shoot(45, 30)
    field.hold(200)
    assert picture_of(field).get_at(place)[:3] != GRASS


@pytest.mark.parametrize(("wall", "double"), [(2, False), (4, True)])
def test_the_overlay_shows_the_edges_that_the_ground_has(wall, double):
    field = Field.drawn("........#.......... " * (wall - 1) + "A.......#.........B")
    assert shows(picture_of(field, overlay=True), graph.COLOURS[Edge.DOUBLE_JUMP]) == double
    assert not shows(picture_of(field), graph.COLOURS[Edge.DOUBLE_JUMP])


def test_a_tumbling_body_is_limp_keeps_its_bones_and_gets_up():
    field, figure, bends = Field.drawn("A......B"), Figure(1), set()
    field.shoot(10, 70)
    body = field["bodies"][0, 1]
    while field["turn"]["stage"] != Stage.CONTROL:
        pose = figure.pose(field.board, -1, 1 / 60)
        if body["stance"] == Stance.TUMBLING:
            bends.add(round(pose["near_foot"].distance_to(pose["hip"]), 2))
            for root, joint in BONES:
                length = math.dist(UPRIGHT[root], UPRIGHT[joint])
                assert pose[root].distance_to(pose[joint]) == pytest.approx(length)
        field.hold(1)
    assert len(bends) > 8
    standing = upright(pygame.Vector2(float(body["x"]), float(body["y"])), -1)
    assert max(pose[name].distance_to(standing[name]) for name in pose) < 0.1


@pytest.mark.parametrize(
    ("keys", "command"),
    [
        ((), (0, 0, 0, 0)),
        ((pygame.K_a, pygame.K_SPACE), (-1, 1, 0, 0)),
        ((pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_f), (0, 0, 1, 1)),
    ],
)
def test_keys(keys, command):
    field = Field()
    Renderer().command(field.board, 1, Controls(frozenset(keys)), field.commands)
    assert field.commands[0, 1].tolist() == command

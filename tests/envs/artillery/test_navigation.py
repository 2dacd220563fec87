import numpy as np
import pytest

from rinkside_envs.artillery import navigation
from rinkside_envs.artillery.navigation import EVERYWHERE, UNREACHABLE
from rinkside_envs.artillery.rules import Edge, Mode
from tests.envs.artillery.field import LONG, Field

BOTS = ("scripted", "idle")


def edges(field):
    steps, spot, found = field.charts[0]["steps"], field.spot(0, 0), []
    while steps[spot]["edge"]:
        found.append(Edge(steps[spot]["edge"]))
        spot = steps[spot]["spot"]
    return found


def assert_walked_as_planned(field):
    """The bot arrives, with just the jumps and the distance of its A* route."""
    planned = []
    for slot in field.slots:
        start = field.spot(slot, 0)
        assert field.route(slot, start, field.spot(slot, 1)) < UNREACHABLE
        planned.append(navigation.journey(field.charts[slot], start))
    columns, jumps = np.transpose(planned)
    allowance = field["turn"]["allowance"].copy()
    field.advance(LONG)
    assert (field["seats"]["result"][:, 0] == 1).all()
    assert (field["score"]["jumps"][:, 0] == jumps).all()
    assert allowance - field["turn"]["allowance"] == pytest.approx(columns, abs=0.85)
    return jumps


@pytest.mark.parametrize(
    ("picture", "route"),
    [
        (".B A#", [Edge.WALK]),
        ("A. #. #B", [Edge.DROP]),
        (".B .# A#", [Edge.JUMP]),
        (".B .# .# .# A#", [Edge.DOUBLE_JUMP]),
        (".B .# .# .# .# A#", []),
        ("A..B" + " #..#" * 6, [Edge.JUMP]),
        ("A.....B" + " #.....#" * 6, [Edge.DOUBLE_JUMP]),
        ("A......B" + " #......#" * 6, []),
        ("#### #### A..B", []),
    ],
)
def test_routes(picture, route):
    field = Field.drawn(picture, Mode.MOVE_DRILL, BOTS)
    assert edges(field) == route
    if route:
        assert_walked_as_planned(field)


def test_a_route_walks_through_a_dip_that_it_could_jump():
    field = Field.drawn("A...B #...# ##.##", Mode.MOVE_DRILL, BOTS)
    assert edges(field) == [Edge.WALK] * 4


def test_every_generated_target_is_reached_along_its_route():
    jumps = assert_walked_as_planned(Field(range(2_000), BOTS, mode=Mode.MOVE_DRILL))
    assert np.mean(jumps >= 2) > 0.5


@pytest.mark.parametrize("density", [0.04, 0.12, 0.25])
def test_routes_through_scattered_blocks_can_be_walked_and_are_the_cheapest(density):
    random, field = np.random.default_rng(0), Field(range(400), BOTS, mode=Mode.MOVE_DRILL)
    solid = field["terrain"]["solid"]
    solid[:, :, 1:] = 0
    solid[:, :, 1:20] = random.random(solid[:, :, 1:20].shape) < density
    cells = np.pad(solid != 0, ((0, 0), (0, 0), (1, 1)))
    spots = cells[:, :, :-2] & ~cells[:, :, 1:-1] & ~cells[:, :, 2:]
    for slot in field.slots:
        costs, starts = field.charts[slot]["steps"]["cost"], []
        while not len(starts):
            goal = random.choice(np.flatnonzero(spots[slot]))
            field.route(slot, EVERYWHERE, goal)
            starts = np.flatnonzero((costs > 0) & (costs < 60))
        start = random.choice(starts)
        cheapest = costs[start]
        assert field.route(slot, start, goal) == pytest.approx(cheapest)
        field.place(slot, 0, start)
        field.place(slot, 1, goal)
    assert assert_walked_as_planned(field).sum() > 400


def test_the_graph_follows_a_blast():
    field = Field.drawn("........#..... " * 6 + "A.......#....B")
    field.hold(1)
    assert field["route"]["edge"] == Edge.NONE
    field.shoot(5, 120)
    while field["turn"]["number"] < 2:
        field.hold(6)
    assert (field["route"]["edge"], field["route"]["to_x"]) == (Edge.WALK, 1.5)
    assert field["route"]["distance"] == 13

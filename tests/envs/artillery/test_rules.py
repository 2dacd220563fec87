import numpy as np
import pytest

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.rules import APEX_TICKS, HALF_WIDTH, Mode, Stage, Stance
from rinkside_envs.replay.recording import capture
from rinkside_proto.table import End
from tests.envs.artillery.field import LONG, Field

OPEN = "A" + "." * 29 + "B"
RANGE = rules.MUZZLE_SPEED**2 / rules.GRAVITY  # at 45° and full load


def highest(field, presses):
    heights = []
    for tick in range(100):
        field.hold(1, jump=tick in presses)
        heights.append(field.body["y"])
    return max(heights) - 1


def test_a_character_walks_over_single_steps_and_stops_flush_with_a_wall():
    field = Field.drawn("""
        ......#..
        ...#..#..
        A.###.#.B
    """)
    field.hold(36, walk=1)
    assert (field.body["x"], field.body["y"]) == (pytest.approx(3.5), 3)
    field.hold(60, walk=1)
    assert (field.body["x"], field.body["y"]) == (6 - HALF_WIDTH, 1)
    assert field.body["stance"] == Stance.STANDING


def test_a_step_under_a_low_ceiling_and_the_side_of_the_map_are_walls():
    field = Field.drawn("""
        ..#..
        .....
        .A#.B
    """)
    field.hold(30, walk=1)
    assert field.body["x"] == 2 - HALF_WIDTH
    field.hold(30, walk=-1)
    assert field.body["x"] == HALF_WIDTH


@pytest.mark.parametrize(
    ("presses", "height", "jumps"),
    [
        ({0}, 2.34375, 1),
        (range(100), 2.34375, 1),  # holding the button is one press
        ({0, APEX_TICKS}, 4.6875, 2),
        ({0, APEX_TICKS, 2 * APEX_TICKS}, 4.6875, 2),
    ],
)
def test_jumps(presses, height, jumps):
    field = Field.drawn(OPEN)
    assert highest(field, presses) == height
    assert field["score"]["jumps"][0, 0] == jumps
    assert (field.body["y"], field.body["stance"]) == (1, Stance.STANDING)


@pytest.mark.parametrize(("x", "height"), [(2 - HALF_WIDTH, 2.34375), (2.01 - HALF_WIDTH, 0.5)])
def test_the_corner_of_a_ceiling_stops_a_jump_only_if_it_is_overhead(x, height):
    field = Field.drawn("..#.. ..... .A..B")
    field.body["x"] = x
    assert highest(field, {0}) == height


def test_stepping_off_a_ledge_leaves_one_jump():
    field = Field.drawn("A.... #.... #.... #...B")
    field.hold(12, walk=1)
    assert (field.body["stance"], field.body["jumps_left"]) == (Stance.AIRBORNE, 1)


def test_the_allowance_limits_the_way_walked_in_either_direction_and_ends_jumping():
    field = Field.drawn(OPEN)
    field.hold(96, walk=1)
    field.hold(200, walk=-1)
    assert field.body["x"] == pytest.approx(0.5 + 8 - 4, abs=1e-3)
    assert highest(field, {0}) == 0


def test_the_aim_turns_within_its_limits():
    field = Field.drawn(OPEN)
    field.hold(200, aim=1)
    assert field.body["aim"] == rules.MAX_AIM
    field.hold(30, aim=-0.5)
    assert field.body["aim"] == rules.MAX_AIM - 15
    field.hold(200, aim=-1)
    assert field.body["aim"] == rules.MIN_AIM


def test_holding_loads_and_only_a_release_fires():
    field = Field.drawn(OPEN)
    field.hold(rules.MIN_LOAD_TICKS - 1, fire=1)
    field.hold(1)
    assert field["turn"]["load"] == field["score"]["shots"][0, 0] == 0
    field.hold(1, fire=1)
    field.hold(300, fire=1, walk=1, jump=1)
    assert field["turn"]["load"] == rules.FULL_LOAD_TICKS
    assert (field.body["x"], field.body["y"], field["score"]["shots"][0, 0]) == (0.5, 1, 0)
    field.hold(1)
    assert field["score"]["shots"][0, 0] == 1
    assert not field["seats"]["acting"].any()


@pytest.mark.parametrize("load", [30, 60, 90])
def test_the_range_grows_evenly_with_the_load_and_a_blast_spares_the_bedrock(load):
    field = Field.drawn("A" + "." * 45 + "B " + "#" * 48)
    field.shoot(45, load)
    solid = field["terrain"]["solid"][0]
    crater = np.flatnonzero(solid[:, 1] == 0) + 0.5
    assert len(crater) in (3, 4)
    assert crater.mean() == pytest.approx(1.25 + RANGE * load / rules.FULL_LOAD_TICKS, abs=0.6)
    assert solid[:, 0].all()


def test_a_direct_hit_throws_its_victim_who_tumbles_recovers_and_then_has_the_turn():
    field = Field.drawn("A......B", bots=(None, None))
    field.shoot(10, 70)
    assert field["score"]["health"][0].tolist() == [100, 100 - rules.MAX_DAMAGE]
    victim, stances = field["bodies"][0, 1], []
    while field["turn"]["stage"] != Stage.CONTROL:
        stances.append(victim["stance"])
        field.hold(1, walk=-1, jump=len(stances) % 2)
    assert stances[0] == Stance.TUMBLING
    assert stances.count(Stance.RECOVERING) == rules.RECOVERY_TICKS
    assert victim["x"] > 11
    assert field["score"]["jumps"][0, 1] == 0
    assert field["seats"]["acting"][0].tolist() == [0, 1]


def test_a_blast_hurts_the_shooter_too_and_can_lose_it_the_match():
    field = Field.drawn(OPEN)
    field["score"]["health"][0, 0] = 10
    field.shoot(-60, 10)
    assert field["score"]["self_damage"][0, 0] > 30
    field.hold(LONG)
    assert field["seats"]["result"][0].tolist() == [-1, 1]


def test_a_character_falls_when_its_ledge_is_shot_away():
    field = Field.drawn(".......B A......# #....... #....... #....... #.......")
    field.shoot(0, 120)
    field.hold(400)
    assert field["bodies"]["y"][0, 1] == 1


@pytest.mark.parametrize(("health", "results"), [(100, [0, 0]), (99, [-1, 1])])
def test_after_the_last_turn_the_healthier_side_wins(health, results):
    field = Field.drawn(OPEN, turns=2)
    field["score"]["health"][0, 0] = health
    field.hold(2 * rules.TURN_TICKS)
    assert field["match"]["end"] == End.RUNNING
    field.hold(2 * rules.DECISION_TICKS)
    assert field["match"]["end"] == End.FINISHED
    assert field["seats"]["result"][0].tolist() == results


@pytest.mark.parametrize(("walk", "result"), [(1, 1), (0, -1)])
def test_the_moving_drill_is_won_by_arriving_and_has_no_bazooka(walk, result):
    field = Field.drawn(OPEN, Mode.MOVE_DRILL)
    field.hold(30, fire=1)
    field.hold(LONG, walk=walk)
    assert field["seats"]["result"][0].tolist() == [result, -result]
    assert not field["score"]["shots"].any()


@pytest.mark.parametrize(("load", "result"), [(77, 1), (50, -1)])
def test_the_firing_drill_is_won_by_a_hit_from_where_it_starts(load, result):
    field = Field.drawn(OPEN, Mode.FIRE_DRILL)
    field.hold(30, walk=1, jump=1)
    assert (field.body["x"], field.body["y"]) == (0.5, 1)
    field.shoot(45, load)
    field.hold(LONG)
    assert field["seats"]["result"][0].tolist() == [result, -result]


@pytest.mark.parametrize(
    ("bots", "mode", "seats"),
    [
        (("scripted", None), Mode.FIRE_DRILL, {1}),
        ((None, "idle"), Mode.MOVE_DRILL, {0}),
        (("idle", "random"), Mode.MOVE_DRILL, {1}),
        ((None, None), Mode.FIRE_DRILL, {0, 1}),
        ((None, "idle"), Mode.DUEL, {0, 1}),
    ],
)
def test_who_goes_first(bots, mode, seats):
    assert set(Field(range(40), bots, mode=mode)["turn"]["seat"]) == seats


@pytest.mark.parametrize("mode", Mode)
def test_no_character_is_ever_inside_the_ground(mode):
    random, field = np.random.default_rng(mode), Field(range(24), (None, None), mode=mode)
    shape, stances = field.commands.shape, set()
    for tick in range(2_000 if mode == Mode.DUEL else 400):
        if tick % 9 == 0:
            field.commands["walk"] = random.uniform(-2, 2, shape).clip(-1, 1)
            field.commands["aim"] = random.uniform(-1, 1, shape)
            field.commands["jump"] = random.random(shape) < 0.4
            field.commands["fire"] = random.random(shape) < 0.4
        assert not field.buried()
        field.advance(1)
        stances.update(field["bodies"]["stance"].flat)
    assert (Stance.AIRBORNE if mode == Mode.MOVE_DRILL else Stance.TUMBLING) in stances


def test_no_character_ends_a_bots_duel_inside_the_ground():
    field = Field(range(500), ("scripted", "random"))
    field.advance(LONG)
    assert not field.buried()


def test_hurrying_changes_nothing_but_the_number_of_steps():
    states, steps = [], []
    for hurry in (0, 1):
        field, decisions = Field([3], (None, "scripted"), hurry=hurry), 0
        steps.append(0)
        while field["match"]["end"] == End.RUNNING:
            decisions += field["seats"]["acting"][0, 0]
            field.hold(rules.DECISION_TICKS, walk=-1, aim=0.1, fire=decisions % 16 > 6)
            steps[-1] += 1
        field["match"]["hurry"] = 0
        states.append(capture(field.arrays))
    assert states[0] == states[1]
    assert decisions <= steps[1] <= decisions + 1 < steps[0] / 2

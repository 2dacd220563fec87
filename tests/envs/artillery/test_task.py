import numpy as np
import pytest

from rinkside_envs.artillery import GAME, rules
from rinkside_envs.artillery.rules import COLUMNS, Mode
from rinkside_envs.artillery.spaces import FIRE_INPUTS, MOVE_INPUTS, Phase
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.resolution import resolve
from tests.envs.artillery.field import Field

TASK = GAME.task()
FAR, NEAR = "A" + "." * 29 + "B", "A" + "." * 19 + "B"
EVERYTHING = np.array([[2, 1, 2, 1]], np.float32)  # forward, jump, aim up, load


def read(method, names, field):
    out = np.empty((1, len(names)), np.float32)
    method(field.board, field.players(), out)
    return dict(zip(names, out[0].tolist(), strict=True))


def seen(field):
    return read(TASK.observe, GAME.spaces.observations, field)


def earned(field):
    return read(TASK.tally, GAME.rewards, field)


def phase(field):
    return TASK.phase(field.board, field.players())[0]


def command(field):
    TASK.command(field.board, field.players(), EVERYTHING, field.commands)
    return field.commands[0, 0].tolist()


def test_a_moving_policy_sees_the_next_edge_and_the_ground_round_it():
    field = Field.drawn("....B ....# ....# ...A#", Mode.MOVE_DRILL)
    field.hold(1)
    inputs = seen(field)
    expected = {"route.double_jump": 1, "route.walk": 0, "route.side": 1, "route.dy": 0.6}
    assert {name: inputs[name] for name in expected} == pytest.approx(expected)
    assert [inputs[f"ground.+1.{row:+}"] for row in range(5)] == [1, 1, 1, 0, 0]
    assert not any(inputs[name] for name in FIRE_INPUTS)


def test_a_firing_policy_sees_what_is_in_the_way():
    inputs = seen(Field.drawn(".#........ .#........ A#.......B", Mode.FIRE_DRILL))
    assert inputs["own.clearance.0"] == 0
    assert inputs["own.clearance.75"] < inputs["rival.clearance.75"] == 1
    assert not any(inputs[name] for name in MOVE_INPUTS)


@pytest.mark.parametrize("seed", range(12))
def test_the_preview_is_what_a_release_then_does(seed):
    field = Field([seed], mode=Mode.FIRE_DRILL, distance=12)
    field.hold(6 * (1 + seed // 2), fire=1)
    before = seen(field)
    field.hold(6, fire=1)
    inputs = seen(field)
    assert inputs["shot_now.over"] == before["shot_next.over"]
    field.hold(300)
    for term, name in (("damage", "force"), ("self_damage", "self_force")):
        expected = rules.MAX_DAMAGE * inputs[f"shot_now.{name}"]
        assert earned(field)[term] == pytest.approx(expected + 0.5, abs=0.501)


@pytest.mark.parametrize("mode", [Mode.MOVE_DRILL, Mode.FIRE_DRILL])
def test_a_mirrored_match_looks_the_same(mode):
    for seed in range(20):
        field = Field([seed], mode=mode)
        field.hold(7, walk=0.3, fire=1)
        before, walk = seen(field), command(field)[0]
        field["terrain"][:] = field["terrain"][:, ::-1].copy()
        for channel, name in (("bodies", "x"), ("route", "from_x"), ("route", "to_x")):
            field[channel][name] = COLUMNS - field[channel][name]
        differing = [name for name, x in seen(field).items() if abs(x - before[name]) > 1e-4]
        assert all("clearance" in name for name in differing)  # a ray may run along a cell's edge
        assert command(field)[0] == -walk


def test_a_duellist_moves_until_its_rival_is_in_range_and_then_fires():
    field = Field.drawn(FAR)
    field.hold(1)
    assert (phase(field), command(field)) == (Phase.MOVE, (1, 1, 0, 0))
    field.hold(66, walk=1)
    field.hold(12, walk=1, jump=1)
    assert phase(field) == Phase.MOVE  # until it lands
    field.hold(60)
    assert (phase(field), command(field)) == (Phase.FIRE, (0, 0, 1, 1))


@pytest.mark.parametrize(
    ("channel", "name", "value"),
    [("turn", "allowance", 0), ("turn", "stage_ticks", 600), ("route", "edge", 0)],
)
def test_it_fires_from_afar_when_it_can_get_no_nearer(channel, name, value):
    field = Field.drawn(FAR)
    field.hold(1)
    field[channel][name] = value
    assert phase(field) == Phase.FIRE


def test_a_seat_that_is_not_acting_sends_nothing():
    field = Field.drawn(NEAR)
    field.shoot(45, 20)
    assert command(field) == (0, 0, 0, 0)


def test_progress_is_the_fall_in_the_true_distance_so_pacing_earns_nothing():
    field = Field.drawn("." * 10 + NEAR, Mode.MOVE_DRILL)
    for walk, progress in ((1, 5), (-1, 0), (-1, -5)):
        field.hold(60, walk=walk)
        assert earned(field)["progress"] == progress


def test_a_miss_earns_the_share_of_the_way_that_it_went():
    field = Field.drawn(NEAR, Mode.FIRE_DRILL)
    field.shoot(45, 24)
    field.hold(100)
    expected = dict.fromkeys(GAME.rewards, 0) | {"near_miss": 0.5, "shot": 1, "win": -1}
    assert earned(field) == pytest.approx(expected, abs=0.02)


def test_the_rivals_hits_are_damage_taken():
    field = Field.drawn(NEAR, bots=(None, "scripted"), aim_error=0, turns=2)
    field.hold(2_000)
    assert earned(field)["damage_taken"] == 100 - field["score"]["health"][0, 0] > 0


@pytest.mark.parametrize(
    ("name", "mode"),
    [("artillery", 0), ("artillery-move", Mode.MOVE_DRILL), ("artillery-fire", Mode.FIRE_DRILL)],
)
def test_the_experiments_fit_the_game(name, mode):
    assert resolve(load_settings(name), GAME).options["mode"] == mode

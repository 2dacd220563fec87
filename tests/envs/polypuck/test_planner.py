import pytest

from rinkside_envs.polypuck import playbook as facts
from rinkside_envs.polypuck.planner import Action, Condition, Goal, cheapest_plan, choose_plan
from rinkside_envs.polypuck.playbook import ACTIONS, GOALS, Move, first_moves

KEY, OPEN, INSIDE, ALARM = 1, 2, 4, 8
FETCH = Action(0, Condition(), Condition(KEY), cost=1)
UNLOCK = Action(1, Condition(KEY), Condition(OPEN, false=KEY), cost=1)
ENTER = Action(2, Condition(OPEN, false=ALARM), Condition(INSIDE), cost=1)
TUNNEL = Action(3, Condition(), Condition(INSIDE), cost=4)


def test_the_cheapest_plan_wins_over_the_shortest():
    plan = cheapest_plan(0, Condition(INSIDE), [TUNNEL, ENTER, UNLOCK, FETCH])
    assert plan == [FETCH, UNLOCK, ENTER]


def test_a_fact_that_must_be_false_rules_an_action_out():
    assert cheapest_plan(ALARM, Condition(INSIDE), [TUNNEL, ENTER, UNLOCK, FETCH]) == [TUNNEL]


def test_what_an_action_uses_up_must_be_got_again():
    assert cheapest_plan(0, Condition(OPEN | KEY), [UNLOCK, FETCH]) == [FETCH, UNLOCK, FETCH]


def test_a_goal_that_cannot_be_met_gives_way_to_the_next():
    goals = [Goal("in", Condition(), Condition(INSIDE)), Goal("key", Condition(), Condition(KEY))]
    assert cheapest_plan(0, Condition(INSIDE), [FETCH, ENTER]) is None
    assert choose_plan(0, goals, [FETCH, ENTER]) == [FETCH]


@pytest.mark.parametrize(
    ("blackboard", "moves"),
    [
        (facts.INCOMING | facts.IN_REACH | facts.DASH_READY, "INTERCEPT STRIKE"),
        (facts.INCOMING | facts.DASH_READY, "DASH INTERCEPT STRIKE"),
        (facts.INCOMING | facts.DESPERATE, "FALL_BACK INTERCEPT STRIKE"),
        (facts.INCOMING | facts.FIREBALL_READY | facts.PUCK_IN_SIGHTS, "SHOOT_PUCK"),
        (facts.INCOMING | facts.LINED_UP | facts.FIREBALL_READY | facts.PUCK_IN_SIGHTS, "STRIKE"),
        (facts.FIREBALL_READY, "TAKE_AIM SHOOT_WALL"),
        (facts.BEHIND | facts.FIREBALL_READY, "SIDESTEP"),
    ],
)
def test_the_plan_changes_with_the_blackboard(blackboard, moves):
    plan = [action.move for action in choose_plan(blackboard, GOALS, ACTIONS)]
    assert plan == [Move[name] for name in moves.split()]
    assert first_moves()[blackboard] == plan[0]


def test_the_weakest_row_matters_only_when_a_fireball_is_ready():
    moves = first_moves()
    unarmed = [each for each in range(facts.BLACKBOARDS) if not each & facts.FIREBALL_READY]
    assert all(moves[each] == moves[each ^ facts.GAP_IN_SIGHTS] for each in unarmed)


def test_every_move_opens_some_plan():
    assert set(first_moves()) == set(Move)

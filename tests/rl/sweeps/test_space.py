import re
from random import Random

from hypothesis import assume, given
from hypothesis import strategies as st

from rinkside_rl.sweeps.space import Choice, Range
from rinkside_rl.sweeps.state import Candidate


@st.composite
def ranges(draw):
    log, whole = draw(st.booleans()), draw(st.booleans())
    numbers = st.integers(1, 10**7) if whole else st.floats(1e-9 if log else -1e6, 1e6)
    low, high = sorted((draw(numbers), draw(numbers)))
    assume(high - low > 1e-9 * max(abs(high), abs(low), 1e-3))
    return Range(low, high, log, whole, draw(st.integers(2, 9)))


@given(ranges(), st.integers())
def test_draws_and_mutations_stay_in_the_range_and_a_nudge_always_moves(span, seed):
    random = Random(seed)
    value = span.draw(random)
    for _ in range(20):
        assert span.low <= value <= span.high
        assert isinstance(value, int) == span.whole
        before, value = value, span.nudge(value, random)
        assert value != before


@given(ranges())
def test_a_grid_runs_from_end_to_end(span):
    grid = span.grid()
    assert (grid[0], grid[-1]) == (span.low, span.high)
    assert len(grid) <= span.points


def test_a_log_scale_gives_each_power_of_ten_an_equal_share():
    span, random = Range(1e-5, 1e-1, log=True, points=5), Random(0)
    assert span.grid() == [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
    assert 450 < sum(span.draw(random) < 1e-4 for _ in range(2_000)) < 550


def test_a_narrow_range_keeps_enough_digits():
    span, random = Range(0.99, 0.999), Random(0)
    assert len({span.draw(random) for _ in range(100)}) > 80


def test_a_choice_is_nudged_to_a_neighbour():
    choice, random = Choice(("a", "b", "c")), Random(0)
    reached = {value: {choice.nudge(value, random) for _ in range(20)} for value in "abc"}
    assert reached == {"a": {"b"}, "b": {"a", "c"}, "c": {"b"}}
    assert Choice(("a",)).nudge("a", random) == "a"


def test_trials_are_named_by_their_parameters():
    values = {"ppo.lr": 3e-4, "model.hidden": [64, 64], "opponent": "../old run/"}
    assert [trial.name for trial in Candidate.of(7, values, [1, 2]).trials] == [
        f"007-ppo.lr=0.0003,model.hidden=64+64,opponent=.._old_run,seed={seed}" for seed in (1, 2)
    ]


anything = st.text() | st.floats() | st.none() | st.sampled_from(["../" * 200, "$(x) 'y'\n\0"])


@given(st.text(), anything)
def test_any_value_gives_a_safe_folder_name(key, value):
    for trial in Candidate.of(1, {key: value, "nested": [{key: value}]}, [2**32 - 1, 0]).trials:
        assert re.fullmatch(r"001-[A-Za-z0-9_.,=+-]{1,140}", trial.name)

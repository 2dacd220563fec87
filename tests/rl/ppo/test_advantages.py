import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rinkside_proto import End
from rinkside_rl.ppo.advantages import estimate_advantages

RUNNING, FINISHED, CUT = End.RUNNING, End.FINISHED, End.CUT


def advantages(rewards, values, ends=None, acting=None, discount=0.5, gae_lambda=0.5):
    ends = np.array(ends or [RUNNING] * len(values), np.int8)[:, None]
    acting = np.array(acting, bool)[:, None] if acting else ends == RUNNING
    rewards, values = (np.array(each, np.float32)[:, None] for each in (rewards, values))
    found = estimate_advantages(rewards, values, ends, acting, discount, gae_lambda)
    return found[acting[:-1]].tolist()


def test_a_running_match_bootstraps_from_the_last_value():
    # Errors: 1 + 0.5·4 − 2 = 1, and 2 + 0.5·8 − 4 = 2.
    assert advantages([1, 2], [2, 4, 8]) == [1.5, 2]


def test_a_finished_match_is_worth_nothing_more():
    ends = [RUNNING, RUNNING, FINISHED, RUNNING, RUNNING]
    assert advantages([1, 2, 0, 3], [2, 4, 8, 1, 6], ends) == [0.5, -2, 5]


def test_a_cut_match_bootstraps_from_its_own_last_state():
    ends = [RUNNING, RUNNING, CUT, RUNNING, RUNNING]
    assert advantages([1, 2, 0, 3], [2, 4, 8, 1, 6], ends) == [1.5, 2, 5]


def test_rewards_while_waiting_go_to_the_last_decision_undiscounted():
    found = advantages([1, 10, 100, 2], [2, 99, 99, 4, 8], acting=[1, 0, 0, 1, 1])
    assert found == [111 + 0.5 * 4 - 2 + 0.25 * 2, 2]


def test_a_fragment_that_ends_in_a_wait_discounts_once():
    # The wait is worth 10 + 0.5·8, which the fragment that starts there teaches it.
    whole = advantages([1, 10], [2, 99, 8], acting=[1, 0, 1])
    assert advantages([1], [2, 14], acting=[1, 0]) == whole == [13]


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=1, max_size=20))
def test_with_lambda_one_it_is_the_discounted_return_less_the_value(steps):
    rewards, values = zip(*steps, strict=True)
    ends = [RUNNING] * len(steps) + [FINISHED]
    found = advantages(rewards, [*values, 7], ends, discount=0.9, gae_lambda=1)
    returns = [sum(r * 0.9**k for k, r in enumerate(rewards[t:])) for t in range(len(steps))]
    assert found == pytest.approx(np.subtract(returns, values), abs=1e-3)

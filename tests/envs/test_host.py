"""Real hosts through a relay that drops, repeats, reorders and delays."""

import dataclasses
import hashlib

import numpy as np
import pytest

from rinkside_envs.host import serve
from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import GAME
from rinkside_proto import End, limits
from rinkside_proto.errors import UserError
from rinkside_proto.table import as_floats
from tests.support import toy
from tests.support.weather import STORM
from tests.support.worker import Worker, polypuck

SMALL = limits.NETWORK_DATAGRAM_BYTES


def experience(link, steps, **options):
    """A digest of each step, and the numbers of matches that ended and of rewards earned."""
    worker, digests, ended, rewards = Worker(link, **options), [], 0, 0
    for _ in range(steps):
        worker.step()
        env = worker.env
        arrays = (worker.observations, env.terms, env.end, env.acting)
        digests.append(hashlib.sha256(b"".join(map(np.ndarray.tobytes, arrays))).digest())
        ended, rewards = ended + len(worker.ended), rewards + np.count_nonzero(env.terms)
    return digests, ended, rewards


@pytest.mark.parametrize(
    ("matches", "steps", "seconds", "size"),
    [(2, 220, 20, SMALL), (4_096, 11, 1, SMALL), (4_096, 11, 1, limits.LOOPBACK_DATAGRAM_BYTES)],
)
def test_a_storm_changes_nothing_in_lockstep(matches, steps, seconds, size):
    with polypuck(matches, seats=2) as link:
        clean = _, ended, rewards = experience(link, steps, seconds=seconds)
    with polypuck(matches, STORM, seats=2, datagram_bytes=size) as link:
        assert experience(link, steps, seconds=seconds) == clean
        assert link.traffic.parts_resent > 0
    assert ended >= matches
    assert rewards > matches


def test_the_mirror_stays_within_the_thresholds_of_the_true_state():
    truth = LocalLink(GAME, 64)
    with polypuck(64, seats=2) as link:
        worker = Worker(link, seconds=30)
        for _ in range(400):
            worker.step()
            truth.request[:], truth.holders[:] = link.request, link.holders
            truth.commands[:] = link.commands
            truth.step()
            for channel in GAME.info.state_channels:
                mirrored, true = (as_floats(end.board[channel.name]) for end in (link, truth))
                assert abs(mirrored - true).max() <= channel.threshold, channel.name
        assert link.board["score"]["damage"].any()
        assert (link.board["match"]["number"] > 2).all()


def test_in_real_time_the_mirror_converges_and_rewards_add_up():
    weather = dataclasses.replace(STORM, round_trip=0.05, hold=0.05)
    with polypuck(8, weather, realtime=True, seats=2, datagram_bytes=SMALL) as link:
        worker, truth = Worker(link, seconds=3), LocalLink(GAME, 8)
        env, slots = worker.env, worker.ended
        for player in (env, local := Worker(truth).env):  # bots alone do not depend on timing
            player.begin(slots, slots, "goap", player="keeper", options={"seconds": 3})
        earned = np.zeros_like(env.terms)
        while (env.end != End.FINISHED).any():
            env.step()
            earned += env.terms
    while (local.end != End.FINISHED).any():
        local.step()
    assert earned.any()
    np.testing.assert_array_equal(earned[:, 1:], local.totals[:, 1:])
    np.testing.assert_allclose(earned[:, 0], local.totals[:, 0], atol=1e-4)  # sixths, rounded
    for channel in GAME.info.state_channels:
        mirrored, true = (as_floats(end.board[channel.name]) for end in (link, truth))
        assert abs(mirrored - true).max() <= channel.threshold, channel.name


@pytest.mark.parametrize("matches", [0, limits.MAX_MATCHES + 1])
def test_a_number_of_matches_past_the_limits_is_refused(matches):
    with pytest.raises(UserError, match="cannot host toy: the number of matches"):
        serve(toy.GAME, matches)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_envs.replay.file import encode, read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_envs.replay.recording import Span, capture
from tests.envs.replay.matches import noisy, without_snapshots, witnessed_match


@pytest.fixture(scope="module")
def match():
    return witnessed_match()


def wrong_ticks(playback, seen):
    wrong = []
    for tick, state in seen.items():
        playback.go_to(tick)
        if capture(playback.board) != state:
            wrong.append(tick)
    return wrong


@pytest.mark.parametrize("opponent", ["goap", "random", noisy(1)], ids=["goap", "random", "client"])
def test_two_minutes_fit_50_kb_and_the_commands_alone_reproduce_them(tmp_path, opponent):
    replay, seen = witnessed_match(7, opponent)
    path = tmp_path / "match.replay"
    path.write_bytes(encode(replay))
    assert path.stat().st_size <= 50_000
    loaded = read_replay(path)
    assert (loaded.ticks, loaded.seed, loaded.names) == (7200, 7, ("noisy", "rival"))
    assert wrong_ticks(Playback(loaded), seen) == []
    assert wrong_ticks(Playback(without_snapshots(loaded)), seen) == []


def test_a_planted_divergence_lasts_until_the_next_snapshot():
    replay, seen = witnessed_match()
    elsewhere = np.float32([-1, 8, 0, 0, 0, 0]).tobytes()
    replay.spans[110:130] = [Span(6, elsewhere)] * 20  # from tick 660; a snapshot is at 900
    wrong = wrong_ticks(Playback(replay), seen)
    assert (wrong[0], wrong[-1]) == (666, 894)
    assert wrong_ticks(Playback(without_snapshots(replay)), seen)[-1] == max(seen)


@settings(max_examples=30)
@given(st.lists(st.integers(-100, 7300), max_size=6), st.integers(0, 1199))
def test_a_moment_is_the_same_by_whichever_way_it_is_reached(match, detours, decision):
    replay, seen = match
    playback = Playback(replay)
    for tick in (*detours, 6 * decision):
        playback.go_to(tick)
    assert capture(playback.board) == seen[6 * decision]


def test_seeking_stops_at_the_ends(match):
    playback = Playback(match[0])
    playback.seek(1e6)
    assert (playback.tick, playback.board["match"]["end"][0]) == (7200, 1)
    playback.seek(-1)
    assert playback.board["clock"]["tick"][0] == 0

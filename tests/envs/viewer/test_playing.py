"""A person's part is played by events posted to the window, against a real-time host."""

import itertools

import pygame
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.launcher import host_command
from rinkside_envs.polypuck import GAME
from rinkside_envs.polypuck.renderer.arena import to_pixel
from rinkside_envs.viewer.playing import Session
from rinkside_proto.errors import UserError

LONG = {"seconds": 3600, "goals_to_win": 99}


@pytest.fixture(scope="module")
def link():
    with connect(Endpoint(host_command("polypuck"), realtime=True, interval=1 / 60)) as link:
        yield link


def post(kind, **details):
    pygame.event.post(pygame.Event(kind, **details))


class Person:
    """Stands where a recorder would, and takes its script one step further at each frame."""

    def __init__(self, script):
        self._script = script

    def note(self, env):
        post(pygame.KEYDOWN, key=pygame.K_RETURN)  # skips the countdown
        if env.acting[0] and next(self._script, "done") == "done":
            post(pygame.QUIT)


def until(condition):
    while not condition():
        yield


def play(window, link, script, opponent="idle", options=LONG, matches=1):
    session = Session(window, Env(GAME, link), opponent, "rival", Person(script).note)
    return list(session.play(iter(range(matches)), options))


def test_the_paddle_follows_the_mouse_and_then_the_keys(window, link):
    paddle, ready_at, reached = link.board["paddles"][0], link.board["ready_at"][0], []

    def script():
        post(pygame.MOUSEMOTION, pos=to_pixel(-8, 2))
        yield from until(lambda: paddle[0].tolist() == pytest.approx((-8, 2), abs=0.02))
        reached.append("mouse")
        assert ready_at[0].tolist() == (0, 0)
        post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=to_pixel(-8, 2))
        post(pygame.KEYDOWN, key=pygame.K_LSHIFT)
        yield from until(lambda: min(ready_at[0].tolist()) > 0)
        reached.append("abilities")
        post(pygame.KEYDOWN, key=pygame.K_s)
        yield from until(lambda: paddle["y"][0] < -1)
        assert paddle["x"][0] == pytest.approx(-8, abs=0.05)
        reached.append("keys")

    assert play(window, link, script()) == []
    assert reached == ["mouse", "abilities", "keys"]
    assert paddle[1].tolist() == (10, 0)


def test_matches_follow_one_another_and_a_policy_decides_at_its_own_pace(window, link):
    decisions = []

    def opponent(board, players, commands):
        decisions.append(int(link.frame))
        commands[players] = (10, 3, 0)

    results = play(window, link, itertools.count(), opponent, {"seconds": 1}, matches=2)
    assert results == ["Draw", "Draw"]
    periods = [frame // GAME.info.decision_ticks for frame in decisions[1:]]
    assert len(periods) == len(set(periods)) > 0


def test_a_tap_between_two_frames_is_held_long_enough_to_count(window):
    post(pygame.KEYDOWN, key=pygame.K_SPACE)
    post(pygame.KEYUP, key=pygame.K_SPACE)
    held = []
    for _ in range(4):
        window.read_input()
        held.append(pygame.K_SPACE in window.controls.keys)
    assert held == [True, True, True, False]


def test_a_lockstep_host_is_refused(window):
    with (
        connect(Endpoint(host_command("polypuck"))) as link,
        pytest.raises(UserError, match="realtime"),
    ):
        Session(window, Env(GAME, link), "idle", "idle")

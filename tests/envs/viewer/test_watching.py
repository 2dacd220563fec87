import numpy as np
import pygame
import pytest

from rinkside_envs.env import Env
from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.polypuck import GAME
from rinkside_envs.replay.playback import Playback
from rinkside_envs.viewer import live
from rinkside_envs.viewer.live import Broadcast
from rinkside_envs.viewer.watching import Watcher
from rinkside_proto import Link
from rinkside_proto.errors import UserError
from tests.envs.replay.matches import witnessed_match


def tap(key):
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        pygame.event.post(pygame.Event(kind, key=key))


@pytest.fixture(scope="module")
def host():
    with HostProcess(host_command("polypuck"), matches=2) as host:
        yield host


@pytest.mark.parametrize(
    ("keys", "tick"),
    [
        ("", 660),
        ("SPACE", 600),
        ("SPACE SPACE", 660),
        ("UP UP", 840),
        ("DOWN", 630),
        ("DOWN " * 9 + "UP UP UP", 660),
        ("RIGHT", 960),
        ("LEFT LEFT LEFT", 60),
        ("PERIOD PERIOD COMMA", 601),
        ("HOME", 60),
        ("END", 1200),
    ],
)
def test_keys_pause_speed_and_seek(window, keys, tick):
    playback = Playback(witnessed_match(options={"seconds": 20})[0])
    watcher = Watcher(window, playback, start=10, speed=1)
    for key in keys.split():
        tap(getattr(pygame, f"K_{key}"))
    watcher.show_frame(seconds=1)
    assert playback.board["clock"]["tick"][0] == tick


def test_a_click_on_the_timeline_seeks_and_escape_ends(window):
    playback = Playback(witnessed_match(options={"seconds": 20})[0])
    watcher = Watcher(window, playback, start=0, speed=1)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=watcher.timeline.center))
    tap(pygame.K_TAB)
    tap(pygame.K_ESCAPE)
    watcher.run()
    assert (playback.tick, window.camera.overlay) == (600, True)


def test_a_running_host_can_be_wound_back_as_far_as_is_kept(host, monkeypatch):
    address = host.address()
    with Link(address, token=host.token) as link, Link(address, token=host.token, seats=0) as watch:
        env = Env(GAME, link)
        env.begin(env.players.slots, np.array([8, 9]), "keeper")
        env.step()
        broadcast = Broadcast(watch, slot=1)
        for _ in range(5):
            env.step()
        while broadcast.board["clock"]["tick"][0] < 30:
            broadcast.receive()
            broadcast.seek(broadcast.seconds)
        assert (broadcast.names, broadcast.board["match"]["seed"][0]) == (("client", "keeper"), 9)
        broadcast.seek(0)
        assert broadcast.board["clock"]["tick"][0] == 0
        monkeypatch.setattr(live, "KEPT_SECONDS", 0)
        assert broadcast.receive() > 0
        broadcast.seek(0)
        assert broadcast.board["clock"]["tick"][0] == 30


def test_a_slot_that_the_host_lacks_is_refused(host):
    with (
        Link(host.address(), token=host.token, seats=0) as link,
        pytest.raises(UserError, match="no slot 2: the host's are 0 to 1"),
    ):
        Broadcast(link, slot=2)

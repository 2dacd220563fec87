"""`rinkside watch`, `rinkside play` and clips, as people use them."""

import io
import os
import subprocess
import sys

import pytest
from PIL import Image

from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.polypuck import GAME
from rinkside_envs.replay.file import read_replay
from rinkside_rl.config.settings import Model
from rinkside_rl.evaluation.clips import clip
from rinkside_rl.model.network import new_policy
from rinkside_rl.storage.policy_file import write_policy
from tests.support.cli import rinkside
from tests.support.released import DATA

REPLAY = DATA / "bots.replay"
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
NO_DISPLAY = {name: value for name, value in os.environ.items() if name not in DISPLAY_VARIABLES}
UNSEEN_WINDOW = {**os.environ, "SDL_VIDEODRIVER": "dummy"}


@pytest.fixture(scope="module")
def policy():
    return new_policy(GAME, Model(), 1)


@pytest.fixture
def folder(tmp_path, policy):
    write_policy(tmp_path / "novice.safetensors", policy)
    (tmp_path / "short.yaml").write_text("options: {seconds: 1}\n")
    return tmp_path


@pytest.fixture(scope="module")
def host():
    with HostProcess(host_command("polypuck"), matches=1, realtime=True) as host:
        yield host


def save_gif(folder, *words, **variables):
    words = ("watch", *words, "--gif", "out.gif", "--seconds", 1)
    done = rinkside(*words, cwd=folder, env=NO_DISPLAY | variables)
    assert done.stderr == ""
    with Image.open(folder / "out.gif") as image:
        return done.stdout, image.n_frames


def test_two_players_are_saved_as_a_gif_without_a_display(folder):
    said, frames = save_gif(
        folder, folder / "novice.safetensors", "--against", "keeper", "--seed", 4
    )
    assert said.endswith("novice.safetensors against keeper, seed 4\n")
    assert frames == 21


def test_a_replay_is_known_by_its_content(folder):
    (folder / "download (1)").write_bytes(REPLAY.read_bytes())
    assert save_gif(folder, "download (1)", "--start", 3, "--speed", 2, "--overlay")[1] == 11


def test_a_running_host_is_saved_as_a_gif(folder, host):
    said, frames = save_gif(folder, "--connect", host.address(), RINKSIDE_TOKEN=host.token)
    assert host.address() in said
    assert frames > 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "name one thing to watch"),
        ((REPLAY,), "no display"),
        ((REPLAY, "--against", "goap"), "need a player"),
        ((REPLAY, "--gif", "novice.safetensors"), "ends in .gif"),
        ((REPLAY, "--gif", "nowhere/a.gif"), "folder is missing"),
        ((REPLAY, "--gif", "a.gif", "--seconds", 100), "the limit is 60 s"),
        ((REPLAY, "--start", "inf"), "finite"),
        (("gone.replay",), "there is no file gone.replay"),
    ],
)
def test_a_mistake_is_named(folder, words, message):
    said = rinkside("watch", *words, status=2, cwd=folder, env=NO_DISPLAY).stderr
    assert message in said.splitlines()[-1]
    assert "Traceback" not in said


@pytest.mark.parametrize("words", [["watch", "goap"], ["play"]])
def test_without_pygame_one_line_says_what_to_install(words):
    code = "import sys; sys.modules['pygame'] = None; from rinkside_rl.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert done.returncode == 2
    assert (
        done.stderr == "rinkside: showing a game needs pygame-ce: pip install 'rinkside[viewer]'\n"
    )


def test_a_person_plays_a_weakened_policy_and_the_match_is_recorded(folder):
    words = "novice.safetensors --difficulty 2 --experiment short.yaml --matches 1 --record tapes"
    done = rinkside("play", *words.split(), cwd=folder, env=UNSEEN_WINDOW)
    assert done.stdout.startswith("match 1: Draw\n")
    assert done.stderr == ""
    replay = read_replay(folder / "tapes" / "0001-drew.replay")
    assert replay.names == ("You", "novice.safetensors")


def test_a_person_joins_a_running_host(folder, host):
    words = ["keeper", "--connect", host.address(), "--experiment", "short.yaml", "--matches", 1]
    variables = UNSEEN_WINDOW | {"RINKSIDE_TOKEN": host.token}
    rinkside("play", *words, "--record", ".", cwd=folder, env=variables)
    assert read_replay(folder / "0001-drew.replay").names == ("You", "keeper")


@pytest.mark.parametrize("opponent", ["goap", None])
def test_a_clip_is_a_short_gif_of_the_size_that_it_states(policy, opponent):
    gif = clip(GAME, policy, opponent, seed=3)
    image = Image.open(io.BytesIO(gif))
    assert (image.format, image.size, image.n_frames) == ("GIF", (512, 328), 41)
    assert len(gif) < 300_000

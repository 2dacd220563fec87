import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_envs.replay import file
from rinkside_envs.replay import replay_pb2 as pb
from rinkside_envs.replay.file import encode, read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_proto.errors import UserError
from tests.envs.replay.matches import without_snapshots, witnessed_match
from tests.support.released import DATA

FORMAT_1 = DATA / "bots.replay"
SCORE = [(0, 8, 2), (0, 10, 1)]  # its goals, damage and touches
ENVS = Path(__file__).parents[3] / "envs"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("replays") / "match.replay"


def rewritten(path, change):
    """The fixture with a change to its match, in a file that is otherwise sound."""
    outer = pb.ReplayFile.FromString(FORMAT_1.read_bytes())
    match = pb.Match.FromString(zlib.decompress(outer.match))
    change(match)
    outer.match = zlib.compress(match.SerializeToString())
    path.write_bytes(outer.SerializeToString())
    return path


def put(name, *values):
    return lambda match: match.snapshots[1].arrays.update({name: np.float32(values).tobytes()})


@pytest.mark.parametrize("name", ["replay_pb2.py", "replay_pb2.pyi"])
def test_the_generated_code_is_current(tmp_path, name):
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ENVS}"]
    outputs = [f"--python_out={tmp_path}", f"--pyi_out={tmp_path}"]
    subprocess.run([*protoc, *outputs, "rinkside_envs/replay/replay.proto"], check=True)
    generated = Path("rinkside_envs", "replay", name)
    assert (tmp_path / generated).read_text() == (ENVS / generated).read_text(), "run `make proto`"


def test_a_replay_of_format_1_still_opens_and_its_commands_still_give_its_result():
    replay = read_replay(FORMAT_1)
    assert (replay.names, replay.seed) == (("left", "right"), 11)
    for playback in (Playback(replay), Playback(without_snapshots(replay))):
        playback.seek(playback.seconds)
        assert playback.board["score"][0].tolist() == SCORE


def test_any_name_can_be_saved(path):
    replay, _ = witnessed_match(options={"seconds": 1})
    replay.names = ("größer 🏒", "not utf-8 \udcff")
    path.write_bytes(encode(replay))
    assert read_replay(path).names == ("größer 🏒", "not utf-8 ?")


@pytest.mark.parametrize("content", [b"", b"GIF89a", b"game: polypuck\n", bytes(100)])
def test_a_foreign_file_is_named_as_such(path, content):
    path.write_bytes(content)
    with pytest.raises(UserError, match="is not a Rinkside replay"):
        read_replay(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="there is no file"):
        read_replay(tmp_path / "gone.replay")


def test_a_newer_format_asks_for_an_upgrade(path):
    path.write_bytes(pb.ReplayFile(magic="rinkside replay", format=2).SerializeToString())
    with pytest.raises(UserError, match=r"has format 2.*upgrade"):
        read_replay(path)


@settings(max_examples=100)
@given(st.data())
def test_a_cut_or_a_flipped_bit_is_refused_or_changes_nothing(path, data):
    content = bytearray(FORMAT_1.read_bytes())
    index = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[index:]
    else:
        content[index] ^= 1 << data.draw(st.integers(0, 7))
    path.write_bytes(content)
    try:
        replay = read_replay(path)
    except UserError:
        return
    assert encode(replay) == encode(read_replay(FORMAT_1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda match: setattr(match, "game", "os.path"), "replay of 'os.path'"),
        (lambda match: setattr(match, "rules_version", 99), "version 99 of polypuck's rules"),
        (lambda match: match.names.pop(), "a player for each seat"),
        (lambda match: match.ClearField("snapshots"), "no snapshots"),
        (lambda match: match.snapshots.add(tick=1), "out of order"),
        (lambda match: match.snapshots.add(tick=10**6), "out of order"),
        (lambda match: match.ticks.append(6), "commands do not fit"),
        (lambda match: match.ticks.append(2**32 - 1), "too long"),
        (lambda match: setattr(match, "commands", b"\xff" * len(match.commands)), "commands.x"),
        (lambda match: match.snapshots[0].arrays.pop("blocks"), "starts without 'blocks'"),
        (put("puck", 1, 2), "'puck' does not fit"),
        (put("puck", 99, 0, 0, 0), "puck.x is 99"),
        (put("hidden/contacts", np.nan, 0), "no number"),
    ],
)
def test_a_match_that_does_not_fit_the_game_is_refused(path, change, message):
    with pytest.raises(UserError, match=message):
        read_replay(rewritten(path, change))


def test_hidden_state_from_other_bots_is_passed_over(path):
    playback = Playback(read_replay(rewritten(path, put("hidden/grudges", 1, 2, 3))))
    playback.seek(playback.seconds)
    assert playback.board["score"][0].tolist() == SCORE


def test_a_small_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(file, "MAX_BYTES", 2**20)
    rewritten(path, lambda match: setattr(match, "commands", bytes(2**21)))
    assert path.stat().st_size < 2**20
    with pytest.raises(UserError, match="limit of 1 MiB"):
        read_replay(path)

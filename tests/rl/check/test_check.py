import json

import pytest

from rinkside_envs.external.godot import FLAGS
from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.registry import game_names
from rinkside_proto import udp
from rinkside_proto.errors import UserError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from tests.godot.engine import godot
from tests.support import faulty
from tests.support.cli import rinkside
from tests.support.relay import relay
from tests.support.weather import Weather

LIMITS = Limits(steps=60, seconds=200, wait=120)


def launching(fault="none"):
    return [f"command={json.dumps(faulty.command(fault))}", "matches_per_worker=4"]


def check(fault="none", *overrides, limits=LIMITS):
    return check_game(None, [*launching(fault), *overrides], None, limits)


def message(report, name):
    (finding,) = (finding for finding in report.findings if finding.check == name)
    return finding.message


def test_a_sound_game_passes_every_check():
    report = check()
    assert report.faults == []
    assert [finding.check for finding in report.findings] == [
        *("handshake", "sizes", "nan", "ranges", "observations", "rewards", "matches"),
        *("speed", "repeats", "seeds", "output"),
    ]
    assert set(report.warnings) <= {"speed"}
    assert report.ranges["time"] == (0, faulty.LENGTH)
    assert "jump (2 choices), stride (an amount)" in message(report, "sizes")
    assert "8 finished and 0 were cut short, after 25 to 25 steps" in message(report, "matches")


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ("exits", "handshake", "exited before it listened"),
        ("no_observations", "sizes", "no channel 'observations'"),
        ("out_of_range", "ranges", "observations.place is 1234 in slot 0"),
        ("nan", "nan", "observations.wind is nan in slot 0"),
        ("infinite_reward", "nan", "rewards.progress is inf"),
        ("constant_observation", "observations", "no use to a bot: wind (always 0)."),
        ("silent_reward", "rewards", "never fired: arrival."),
        ("endless", "matches", "1 of 4 matches never ended"),
        ("never_acting", "matches", "never had a turn"),
        ("seed_not_echoed", "matches", "match.seed was 7"),
        ("steps_twice", "repeats", "stepped twice"),
        ("steps_twice_unseen", "repeats", "changed the match"),
        ("error_output", "output", "ERROR: the wind blew away\n   at: gust (wind.gd:3)"),
    ],
)
def test_a_planted_fault_is_the_only_one_found(fault, name, words):
    report = check(fault)
    assert report.faults == [name]
    assert words in message(report, name)


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ("slow", "speed", "a million steps take"),
        ("huge", "ranges", "wind"),
        ("rewards_not_cleared", "rewards", "not 0 when a match began: progress, arrival"),
        ("unseeded", "seeds", "gave another match"),
        ("exits", "output", "no such level: forest"),
    ],
)
def test_a_planted_weakness_gets_a_warning(fault, name, words):
    report = check(fault)
    assert name in report.warnings
    assert report.faults == ["handshake"] * (fault == "exits")
    assert words in message(report, name)


def test_a_crash_shows_the_games_last_words():
    report = check("crash")
    assert report.faults == ["link", "output"]
    assert "RuntimeError: the walker fell" in message(report, "output")


def test_a_game_that_never_listens_is_given_up():
    report = check("mute", limits=Limits(60, 200, wait=0.3))
    assert report.faults == ["handshake"]
    assert "did not print 'listening on HOST:PORT'" in message(report, "handshake")


def test_a_game_that_stays_alive_but_stops_stepping_is_given_up(monkeypatch):
    monkeypatch.setattr("rinkside_rl.check.ANSWER_SECONDS", 2)
    report = check("stalls", limits=Limits(60, 200))
    assert report.faults == ["link"]
    assert "did not step within 2 s" in message(report, "link")


def test_what_random_play_cannot_reach_can_be_excused():
    allowing = Limits(60, 200, 120, allowed=("wi*",))
    assert check("constant_observation", limits=allowing).faults == []
    assert check("silent_reward", "rewards.arrival=0").faults == []
    assert check("none", "rewards={progress: 0, arrival: 0}").faults == ["rewards"]


def test_running_out_of_time_proves_nothing():
    report = check(limits=Limits(steps=60, seconds=0, wait=120))
    assert report.faults == []
    assert {"observations", "rewards", "matches"} <= set(report.warnings)


def test_nan_from_a_users_task_is_named(tmp_path):
    (tmp_path / "task.py").write_text(
        "class Broken:\n"
        "    def __init__(self, game): pass\n"
        "    def observe(self, board, players, out): out[:] = [0, float('nan'), 0]\n"
        "    def tally(self, board, players, out): out[:] = 0\n"
        "    def command(self, board, players, actions, out): pass\n"
    )
    report = check("none", f"task={tmp_path / 'task.py'}:Broken")
    assert report.faults == ["nan"]
    assert "the task's observation time is nan" in message(report, "nan")


def test_a_mistake_in_the_experiment_is_the_users_not_the_games():
    with pytest.raises(UserError, match="did you mean 'arrival'"):
        check("none", "rewards.arival=2")


@pytest.mark.parametrize("realtime", [False, True])
def test_a_running_game_is_checked_through_its_address(realtime, monkeypatch):
    with HostProcess(faulty.command(), 3, realtime=realtime) as host:
        refused = check_game(None, [], host.address(), LIMITS)
        monkeypatch.setenv("RINKSIDE_TOKEN", host.token)
        report = check_game(None, [], host.address(), LIMITS)
    assert refused.faults == ["handshake"]
    assert "token" in message(refused, "handshake")
    assert report.faults == []
    assert ("in real time" in message(report, "handshake")) == realtime


def test_an_address_where_nothing_answers():
    with udp.listen("127.0.0.1", 0, "") as deaf:
        report = check_game(None, [], udp.format_address(deaf.address), Limits(1, 1, wait=0.2))
    assert report.faults == ["handshake"]
    assert "no game answered" in message(report, "handshake")


@pytest.mark.parametrize("game", game_names())
def test_a_built_in_game_passes(game, monkeypatch):
    with HostProcess(host_command(game), 64) as host:
        monkeypatch.setenv("RINKSIDE_TOKEN", host.token)
        report = check_game(None, [], host.address(), Limits(5_000, 200, 120))
    assert report.faults == [], report.as_text()
    assert set(report.warnings) <= {"speed"}, report.as_text()


def test_the_command_reports_through_its_status():
    text = rinkside("check", *launching("silent_reward"), "--steps", 60, status=1).stdout
    assert "FAULT    rewards" in text
    assert text.endswith("Fix before training: rewards.\n")
    report = json.loads(rinkside("check", "game=gym:CartPole-v1", "--steps", 200, "--json").stdout)
    assert (report["ok"], report["faults"]) == (True, [])
    assert report["steps_per_second"] > 0
    assert {"check", "level", "message"} == set(report["findings"][0])


@pytest.mark.godot
def test_a_gdscript_parse_error_is_reported_although_godot_keeps_running(tmp_path, monkeypatch):
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "project.godot").write_text(
        'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'
        '[autoload]\nRinkside="*res://main.gd"\n'
    )
    (tmp_path / "main.gd").write_text("extends Node\n\nfunc _ready(:\n\tpass\n")
    (tmp_path / "main.tscn").write_text('[gd_scene format=3]\n[node name="Main" type="Node"]\n')
    command = [godot(), *FLAGS, "--path", str(tmp_path)]
    report = check_game(None, [f"command={json.dumps(command)}"], None, LIMITS)
    assert report.faults == ["handshake", "output"]
    assert message(report, "handshake") == "the game printed an error and did not listen"
    assert "Parse Error" in message(report, "output")
    assert "res://main.gd:3" in message(report, "output")


def test_a_task_with_its_own_spaces_needs_no_observations_channel(tmp_path):
    (tmp_path / "task.py").write_text(
        "from rinkside_envs.external import ExternalTask\n"
        "from rinkside_envs.game import Spaces\n"
        "class Raw(ExternalTask):\n"
        "    spaces = Spaces(1, ('place',), {'jump': ('no', 'yes')}, ('stride',))\n"
        "    rewards = {'progress': 1, 'arrival': 1}\n"
        "    def observe(self, board, players, out):\n"
        "        out[:, 0] = board['inputs']['place'][players]\n"
    )
    report = check("no_observations", f"task={tmp_path / 'task.py'}:Raw")
    assert (report.faults, list(report.ranges)) == ([], ["place"])


def test_both_seats_play_at_random_through_a_bad_network(monkeypatch):
    words = ["opponent=self", "options.seconds=4", "link.datagram_bytes=1200"]
    with (
        HostProcess(host_command("polypuck"), 4) as host,
        relay(host.address(), Weather(drop=0.1, duplicate=0.1)) as address,
    ):
        monkeypatch.setenv("RINKSIDE_TOKEN", host.token)
        report = check_game(None, words, address, Limits(60, 200, 120, allowed=("*",)))
    assert report.faults == []
    assert set(report.warnings) <= {"speed"}
    assert report.ranges["rival.fireball.flying"] == (0, 1)

"""The sample game under `rinkside check` and `rinkside train`, launched and through a storm."""

import json
import os
import subprocess

import pytest

from rinkside_envs.launcher import HostProcess
from rinkside_proto.udp import TOKEN_VARIABLE
from tests.support.cli import rinkside, rinkside_json
from tests.support.relay import relay
from tests.support.weather import STORM

pytestmark = pytest.mark.dotnet

STEPS = "stop.steps=100000"
SMALL_DATAGRAMS = "link.datagram_bytes=1200"
LEARNED = 3  # balls of five; random actions catch about one


@pytest.fixture
def launched(catch):
    return f"command={json.dumps(catch)}"


@pytest.fixture
def stormy(catch):
    """The address of a running game behind a bad network, and the variables to reach it with."""
    with HostProcess(catch, matches=128) as host, relay(host.address(), STORM) as address:
        yield address, os.environ | {TOKEN_VARIABLE: host.token}


def test_check_finds_no_fault(launched):
    assert rinkside_json("check", launched, "--steps=200")["faults"] == []


def test_check_finds_no_fault_through_a_storm(stormy):
    address, variables = stormy
    words = ("check", "--connect", address, SMALL_DATAGRAMS, "--steps=100")
    assert rinkside_json(*words, env=variables)["faults"] == []


def test_it_learns_and_then_plays_with_no_trainer(catch, launched, tmp_path):
    rinkside_json("train", launched, STEPS, "--out", tmp_path / "run")
    assert rinkside_json("eval", tmp_path / "run", "--matches=200")["mean_return"] > LEARNED
    rinkside("export", tmp_path / "run", "--godot", tmp_path / "catch.tres")
    report = subprocess.check_output([*catch, tmp_path / "catch.tres"], text=True)
    assert float(report.split()[-1]) > LEARNED


def test_it_learns_through_a_storm(stormy, tmp_path):
    address, variables = stormy
    words = ("train", "external", f"hosts=[{address}]", SMALL_DATAGRAMS, STEPS)
    rinkside_json(*words, "--out", tmp_path / "run", env=variables)
    score = rinkside_json("eval", tmp_path / "run", "--matches=128", env=variables)
    assert score["mean_return"] > LEARNED

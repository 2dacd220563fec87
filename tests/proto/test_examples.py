import pytest

from rinkside_envs.launcher import HostProcess
from rinkside_proto import limits, wire
from rinkside_proto import link_pb2 as pb
from rinkside_proto.client import Session
from rinkside_proto.welcome import Welcome
from tests.support import toy
from tests.support.examples import EXAMPLES, as_fields, wrong_replies


def decoded(example):
    return getattr(pb, example["type"]).FromString(bytes.fromhex(example["hex"]))


@pytest.mark.parametrize("example", EXAMPLES["messages"], ids=lambda example: example["name"])
def test_a_message_means_what_its_example_says(example):
    message = decoded(example)
    assert as_fields(message) == example["fields"]
    assert message.SerializeToString().hex() == example["hex"]


def test_the_example_frames_make_the_state_that_they_describe():
    first, later, _ = (decoded(one) for one in EXAMPLES["messages"] if one["type"] == "Update")
    session = Session(Welcome.from_message(first.welcome))
    session.mirror.apply(first)
    session.mirror.apply(later)
    assert session.board["ball"].tolist() == [(0.5, -1), (0.75, 2)]
    assert session.board["map"]["health"][0].tolist() == [[5, 4, 1], [2, 1, 0]]


def test_the_example_proof_and_version():
    example = EXAMPLES["proof"]
    assert wire.proof(example["token"], bytes.fromhex(example["cookie"])).hex() == example["proof"]
    assert EXAMPLES["version"] == limits.VERSION


def test_the_python_host_answers_as_the_examples_say():
    with HostProcess(toy.COMMAND, matches=2) as host:
        assert wrong_replies(host.address(), host.token) == []

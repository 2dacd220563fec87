import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_proto import limits
from rinkside_proto import link_pb2 as pb

PROTO = Path(__file__).parents[2] / "proto"


@pytest.mark.parametrize(("option", "name"), [("python", "link_pb2.py"), ("pyi", "link_pb2.pyi")])
def test_the_generated_code_is_current(tmp_path, option, name):
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}"]
    subprocess.run([*protoc, f"--{option}_out={tmp_path}", "rinkside_proto/link.proto"], check=True)
    file = Path("rinkside_proto", name)
    assert (tmp_path / file).read_text() == (PROTO / file).read_text(), "run `make proto`"


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 2**32 - 1), st.lists(st.floats(width=32, allow_nan=False), max_size=100))
def test_a_packed_vector_is_a_custom_vector_byte_for_byte(vector_id, values):
    packed = pb.PackedVector(id=vector_id, values=np.array(values, "<f4").tobytes())
    plain = pb.CustomVector(id=vector_id, values=values)
    assert packed.SerializeToString() == plain.SerializeToString()


@pytest.mark.parametrize("size", [limits.NETWORK_DATAGRAM_BYTES, limits.LOOPBACK_DATAGRAM_BYTES])
def test_the_longest_header_fits_beside_a_full_part(size):
    most, parts = 2**64 - 1, limits.MAX_PARTS
    data = bytes(size - limits.PART_HEADER_BYTES)
    part = pb.Part(update=most, count=parts, index=parts, round=most, data=data)
    assert pb.Datagram(connection=most, ack=most, part=part).ByteSize() <= size


def test_the_largest_state_fits_one_update():
    assert 5 * limits.MAX_STATE_FLOATS < limits.MAX_MESSAGE_BYTES
    part_bytes = limits.NETWORK_DATAGRAM_BYTES - limits.PART_HEADER_BYTES
    assert limits.MAX_PARTS * part_bytes > limits.MAX_MESSAGE_BYTES

import pytest

from tests.support.fuzzer import fuzz


@pytest.mark.parametrize("end", ["host", "client"])
def test_mutated_datagrams_do_no_harm(end):
    report = fuzz(end, 15_000)
    assert not report.crashes
    assert not report.hangs
    assert report.grown_bytes < 16 * 2**20
    assert 0.1 < report.refused / report.mutants < 0.9  # mutants reach both sides of the checks

import pytest

from tests.support import hunt

pytestmark = pytest.mark.dotnet


@pytest.fixture(scope="module")
def command(build):
    return build("tests/csharp/Hunt")


def test_roles_and_results(command):
    hunt.check_roles_and_results(command)


def test_a_client_takes_a_whole_team(command):
    hunt.check_whole_teams(command)

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.csharp.player import Player

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def tools():
    """The folder that holds dotnet and protoc. The first use installs them."""
    return Path(subprocess.check_output([ROOT / ".ci/install-dotnet"], text=True).strip(), "bin")


@pytest.fixture(scope="session")
def build(tools, tmp_path_factory):
    """Builds a project in a copy of the sources, and returns the command that runs it."""
    copy = tmp_path_factory.mktemp("csharp")
    for folder in ("proto/csharp", "tests/csharp"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("bin", "obj"))

    def command_for(project):
        folder, dotnet = copy / project, str(tools / "dotnet")
        subprocess.run([dotnet, "build", folder, "-c", "Release", "-warnaserror"], check=True)
        return [dotnet, str(folder / f"bin/Release/net10.0/{folder.name}.dll")]

    return command_for


@pytest.fixture(scope="session")
def catch(build):
    return build("proto/csharp/Catch")


@pytest.fixture(scope="session")
def csharp_toy(build):
    return build("tests/csharp/Toy")


@pytest.fixture(scope="session")
def player(build, tmp_path_factory):
    with Player(build("tests/csharp/Player"), tmp_path_factory.mktemp("policies")) as process:
        yield process

import pytest

from rinkside_envs.viewer.camera import Camera
from rinkside_envs.viewer.window import Window


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with Window(Camera("polypuck"), "test") as window:
        yield window

"""No test starts Ray itself. It runs `rinkside`, or a script that uses `ray_session`."""

import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # a stray call fails, and starts no Ray of its own
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.pop("RAY_ADDRESS", None)
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])  # for the games in tests/support

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.aws"]

NEEDS = {"root": "root", "godot": "Godot", "dotnet": ".NET", "slow": "20 s or more"}  # by mark
LEFT_OUT = "left out, as it needs "


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help=f"also run: {', '.join(NEEDS)}")


def pytest_configure(config):
    for mark, need in NEEDS.items():
        config.addinivalue_line("markers", f"{mark}: needs {need}, so it runs only with --all")


def pytest_collection_modifyitems(config, items):
    for item in [] if config.getoption("--all") else items:
        for mark in filter(item.get_closest_marker, NEEDS):
            item.add_marker(pytest.mark.skip(LEFT_OUT + NEEDS[mark]))


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[-1] for report in terminalreporter.stats.get("skipped", [])]
    needs = Counter(reason.partition(LEFT_OUT)[2] for reason in reasons if LEFT_OUT in reason)
    if needs:
        counts = ", ".join(f"{count} that need {need}" for need, count in sorted(needs.items()))
        terminalreporter.write_line(f"Tests left out: {counts}. `make test-all` runs them too.")

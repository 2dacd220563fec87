"""The line that `train` shows."""

import json

from rinkside_rl.config.settings import Stop
from rinkside_rl.metrics.progress import StreamDisplay
from rinkside_rl.metrics.reporter import Report


def test_a_slow_game_never_shows_a_rate_of_0(capsys):
    display = StreamDisplay(Stop(steps=1_000), first_steps=0, has_rivals=False)
    for steps, seconds in ((0, 2), (0, 100), (40, 200), (40, 202), (640, 220)):
        display.show(Report(steps, seconds, {"speed/steps_per_second": 0}, (), ()))
    assert [json.loads(line)["status"] for line in capsys.readouterr().err.splitlines()] == [
        *["0 steps  playing the first batch"] * 2,
        *["40 steps  0.2/s"] * 2,
        "640 steps  30/s",
    ]

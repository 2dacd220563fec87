"""The bot in docs/bots.md, run as that page says."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/bots.md"


def test_the_bot_on_the_page_beats_the_idle_bot(tmp_path):
    text = PAGE.read_text("utf-8")
    (script := tmp_path / "chaser.py").write_text(re.findall(r"```python\n(.*?)```", text, re.S)[0])
    arguments = re.search(r"\$ rinkside (host .*)", text)[1].replace("7777", "0").split()
    command = [sys.executable, "-m", "rinkside_rl", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
        try:
            address = host.stdout.readline().removeprefix("listening on ").strip()
            scores = [score for _ in range(3) for score in play(script, address)]
        finally:
            host.kill()
    assert len(scores) == 9
    assert sum(int(own) - int(rival) for own, rival in scores) > 0


def play(script, address):
    output = subprocess.check_output([sys.executable, script, address], text=True)
    return [line.split(" to ") for line in output.splitlines()]

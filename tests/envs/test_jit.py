import subprocess
import sys

RULES = """
from constants import SPEED
from rinkside_envs.jit import jit

@jit
def speed():
    return SPEED

print(speed(), len(speed.stats.cache_hits))
"""


def test_machine_code_is_reused_until_any_file_of_the_game_changes(tmp_path):
    def run(speed):
        (tmp_path / "constants.py").write_text(f"SPEED = {speed}")
        return subprocess.check_output([sys.executable, "-B", tmp_path / "rules.py"], text=True)

    (tmp_path / "rules.py").write_text(RULES)
    assert [run(1), run(1), run(2)] == ["1 0\n", "1 1\n", "2 0\n"]

"""Runs `rinkside` as a user does, and watches what it leaves behind."""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid

import psutil
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

RINKSIDE = (sys.executable, "-P", "-m", "rinkside_rl")
MARK = "RINKSIDE_TEST_MARK"  # every descendant inherits it, whoever adopts the process


def rinkside(*words, status=0, **options):
    done = subprocess.run([*RINKSIDE, *map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def rinkside_json(*words, **options):
    return json.loads(rinkside(*words, "--json", **options).stdout)


class Background(subprocess.Popen):
    """A running `rinkside`. Leaving the block kills whatever is left of it."""

    def __init__(self, *words, env=None, **options):
        self.mark = uuid.uuid4().hex
        super().__init__(
            [*RINKSIDE, *map(str, words)],
            # Ray's process titles would overwrite the environment that `family` reads.
            env={**os.environ, **(env or {}), MARK: self.mark, "SPT_NOENV": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def family(self, named=""):
        """The live processes that it started, and itself, whose command line holds `named`."""
        return [
            process
            for process in psutil.process_iter(["environ", "cmdline"])
            if (process.info["environ"] or {}).get(MARK) == self.mark
            and named in " ".join(process.info["cmdline"] or ())
        ]

    def __exit__(self, *details):
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        super().__exit__(*details)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


def curves(folder):
    """Each chart's (step, value) points, as TensorBoard reads them."""
    if not os.path.isdir(folder):
        return {}
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {
        tag: [(point.step, point.value) for point in events.Scalars(tag)]
        for tag in events.Tags()["scalars"]
    }

"""Keeps what libraries have to say off the terminal."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path

STDERR = 2
LAST_LINES = 40
LOUD = ("ray", "ray.rllib", "ray.tune", "ray.train", "ray.data")  # these add handlers on import


def note_log(error: Exception, path: Path) -> None:
    """Let the traceback show the end of a log that is about to be deleted."""
    if path.exists() and (lines := path.read_text("utf-8", "replace").splitlines()[-LAST_LINES:]):
        error.add_note("\n".join([f"The end of {path.name}:", *lines]))


@contextlib.contextmanager
def redirect_logs(path: Path) -> Iterator[Callable[[], None]]:
    """Append logs, warnings and native code's messages to a file. `sys.stderr` stays the user's.

    Call the function that this yields after importing more of Ray.
    """
    with (
        path.open("a", encoding="utf-8") as file,
        open(os.dup(STDERR), "w", buffering=1, errors="backslashreplace") as terminal,
        contextlib.redirect_stderr(terminal),
    ):
        handler = logging.StreamHandler(file)
        handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))

        def silence() -> None:
            for name in LOUD:
                logging.getLogger(name).handlers = []
                logging.getLogger(name).propagate = True

        logging.captureWarnings(True)
        logging.getLogger().addHandler(handler)
        silence()
        os.dup2(file.fileno(), STDERR)
        try:
            yield silence
        finally:
            os.dup2(terminal.fileno(), STDERR)
            logging.getLogger().removeHandler(handler)

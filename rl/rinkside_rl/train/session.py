"""`rinkside train`, from opening the backend to the closing summary."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rinkside_envs.display_names import describe_teams
from rinkside_proto.errors import GameError
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.evaluation.summary import Evaluation
from rinkside_rl.metrics.progress import Display, StreamDisplay
from rinkside_rl.storage.run_folder import LOG
from rinkside_rl.train.interruption import Interruption, interrupt_at_input
from rinkside_rl.train.log_redirect import note_log
from rinkside_rl.train.preparation import Prepared
from rinkside_rl.train.summary import Ending

if TYPE_CHECKING:  # they bring torch, whose import a backend overlaps with its own start
    from rinkside_rl.train.backend import Backend, Status
    from rinkside_rl.train.run import Run

type OpenBackend = Callable[[RunConfig, Path], contextlib.AbstractContextManager[Backend]]
"""Its second argument is the file for logs."""


def train(
    prepared: Prepared, open_backend: OpenBackend, as_json: bool, stream: bool = False
) -> int:
    """Returns the exit status."""
    return _Session(prepared, as_json or stream, stream).main(open_backend)


class _Session:
    def __init__(self, prepared: Prepared, as_json: bool, stream: bool) -> None:
        self._prepared, self._as_json = prepared, as_json
        config = prepared.config
        self._display = (StreamDisplay if stream else Display)(
            config.stop, prepared.first_steps, has_rivals=config.game.info.has_rivals
        )
        self._run: Run | None = None
        self._status: Status | None = None
        self._outcome: Evaluation | None = None
        self._interruption = Interruption(self._conclude)
        if stream:
            interrupt_at_input()

    def main(self, open_backend: OpenBackend) -> int:
        prepared = self._prepared
        self._display.say(f"Training {prepared.config.game.info.name} in {prepared.name}")
        if (info := prepared.config.game.info).teams or info.roles:
            self._display.say(f"Seats: {describe_teams(info)}.")
        if prepared.note:
            self._display.say(prepared.note)
        try:
            with open_backend(prepared.config, prepared.folder.path / LOG) as backend:
                if not self._interruption():
                    self._train(backend)
        except Exception as error:
            for message in self._run.loop.reporter.take_messages() if self._run else ():
                self._display.say(message)
            if not (prepared.resumed or (self._run and self._run.loop.steps)):
                note_log(error, prepared.folder.path / LOG)
                prepared.folder.discard()
            raise
        self._interruption.conclude()
        if self._run and not self._interruption() and (hosts := self._run.silent_hosts):
            raise GameError(f"{', '.join(hosts)} never answered, so only the other hosts trained")
        return self._interruption.status

    def _train(self, backend: Backend) -> None:
        from rinkside_rl.train.run import Run

        prepared, interruption = self._prepared, self._interruption
        run = Run(prepared.config, backend, prepared.folder, prepared.start)
        with contextlib.closing(run):
            self._run, was_finished = run, run.finished
            self._advance(run)
            if not (run.learned or was_finished or interruption()):
                raise GameError(_why_no_steps(run))
            run.save()
            with contextlib.suppress(KeyboardInterrupt):
                try:
                    interruption.patient = False  # all is saved, and an exam may take a while
                    if not interruption():
                        self._outcome = run.exams.now()
                        run.save()  # the way of acting may have changed
                        run.exams.film()
                finally:
                    interruption.patient = True

    def _advance(self, run: Run) -> None:
        """Says where the parts are whenever that changes."""
        said = ""
        with self._display as display:
            while True:
                self._status = run.loop.backend.status
                if self._status.text != said:
                    display.say(said := self._status.text)
                if run.finished or self._interruption():
                    break
                display.show(run.advance(self._interruption))

    def _conclude(self) -> None:
        if self._run:
            self._run.save()
        self._display.close()
        ending = Ending(self._prepared, self._run, self._status, self._outcome)
        if self._as_json:
            print(json.dumps(ending.as_json()))
        else:
            ending.print(finished=not self._interruption())


def _why_no_steps(run: Run) -> str:
    reasons = sorted(set(filter(None, run.loop.workers.troubles.values())))
    if not reasons and run.loop.backend.status.down:
        reasons = ["the workers kept dying"]
    reason = "; ".join(reasons) or "too few steps came for an update, so allow more time"
    return f"nothing was learned in {run.loop.reporter.seconds:.0f} s: {reason}"

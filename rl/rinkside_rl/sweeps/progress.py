"""What `sweep` shows: a live table on a terminal, or a line now and then in a log."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Self

from rich import box
from rich.live import Live
from rich.table import Column, Table

from rinkside_rl.metrics.progress import LINE_SECONDS, plain_console
from rinkside_rl.sweeps.scheduler import Schedule, TrialReport
from rinkside_rl.sweeps.state import Candidate, Trial, spell

FRAME_LINES = 6  # of the screen, that are not the live table's rows
URGENCY = ("running", "finished", "waiting", "stopped", "failed")  # for a place on the screen


def table(schedule: Schedule, candidates: Sequence[Candidate]) -> Table:
    """One row for each candidate, with its seeds averaged."""
    contested, several = schedule.plan.game.info.has_rivals, schedule.plan.sweep.seeds > 1
    results = ["wins", "draws"] * contested + ["return"] + ["by seed"] * several
    headers = ["rank", "trial", *schedule.plan.space, "status", "steps", *results]
    columns = (Column(header, justify="right", overflow="fold") for header in headers)
    rows = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    places = {each.name: str(n) for n, each in enumerate(schedule.state.ranking(), 1)}
    for each in candidates:
        cells = _results(each, contested) if each.name in places else []
        rows.add_row(
            places.get(each.name, ""),
            each.name.partition("-")[0],
            *map(spell, each.values.values()),
            schedule.status(each),
            f"{fmean(trial.steps for trial in each.trials):,.0f}",
            *cells[: len(results)],
        )
    return rows


def _results(candidate: Candidate, contested: bool) -> list[str]:
    averages, marks = candidate.averages(), candidate.exams()
    rates = [f"{averages['win_rate']:.1%}", f"{averages['draw_rate']:.1%}"] * contested
    seeds = sorted(result.win_rate if contested else result.mean_return for result in marks)
    style = ".0%" if contested else ".4g"
    return [*rates, f"{averages['mean_return']:.4g}", f"{seeds[0]:{style}} to {seeds[-1]:{style}}"]


class SweepDisplay:
    """Writes to standard error, which leaves standard output to the result."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._console = plain_console(stderr=True)
        self._live = Live(
            console=self._console,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._troubles: dict[str, tuple[str, ...]] = {}  # by trial
        self._line_at = time.monotonic() + LINE_SECONDS

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, trial: Trial, report: TrialReport) -> None:
        for trouble in report.troubles:
            if trouble not in self._troubles.get(trial.name, ()):
                self.say(f"{trial.name}: {trouble}; trying again")
        self._troubles[trial.name] = report.troubles
        for message in report.messages:
            self.say(f"{trial.name}: {message}")
        if report.error:
            self.say(f"{trial.name} failed: {report.error}")
        elif not self._live.is_started and (report.exam or time.monotonic() >= self._line_at):
            self._line_at = time.monotonic() + LINE_SECONDS
            self.say(f"{trial.name}: {trial.steps:,} steps{self._result(report)}")
        self.refresh()

    def refresh(self) -> None:
        if not self._live.is_started:
            return
        schedule = self._schedule
        everyone = schedule.state.standings()
        urgent = sorted(everyone, key=lambda each: URGENCY.index(schedule.status(each)))
        shown = {each.name for each in urgent[: max(self._console.height - FRAME_LINES, 1)]}
        rows = table(schedule, [each for each in everyone if each.name in shown])
        rows.caption = f"{len(everyone)} of {schedule.plan.candidates} started; Ctrl-C saves"
        self._live.update(rows, refresh=True)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._live.stop()

    def _result(self, report: TrialReport) -> str:
        if not report.exam:
            return ""
        wins = f"wins {report.exam.win_rate:.1%}, " * (self._schedule.plan.game.info.has_rivals)
        return f"; exam: {wins}return {report.exam.mean_return:.4g}"

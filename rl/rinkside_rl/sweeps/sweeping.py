"""`rinkside sweep`, from starting Ray to the final ranking."""

import contextlib
import functools
import json
import sys
import threading

from rinkside_rl.distributed.start import ray_session
from rinkside_rl.exam import Exam
from rinkside_rl.interruption import Interruption
from rinkside_rl.noise import note_log
from rinkside_rl.settings import AUTO
from rinkside_rl.storage import S3
from rinkside_rl.sweeps import summary
from rinkside_rl.sweeps.folder import LOG, STOPPING
from rinkside_rl.sweeps.preparation import Prepared
from rinkside_rl.sweeps.steward import Steward

NOTHING_RANKED = 1


def sweep(prepared: Prepared, as_json: bool) -> int:
    """Returns the exit status."""
    steward, stdout, once = Steward(prepared), sys.stdout, threading.Lock()
    plan, ledger, folder = prepared.plan, prepared.ledger, prepared.folder

    @functools.cache
    def report() -> None:
        steward.scoreboard.close()
        steward.settle()
        schedule, name = steward.schedule, prepared.name
        if as_json:
            place = name if name.startswith(S3) else str(folder.path.resolve())
            print(json.dumps(summary.as_json(schedule, place, schedule.over)))
        else:
            summary.print_summary(schedule, name, folder.path, schedule.over)

    def conclude() -> None:
        with once, contextlib.redirect_stdout(stdout):
            report()
            stdout.flush()

    interruption = Interruption(conclude, notify=(folder.path / STOPPING).touch)
    trials = plan.candidates * plan.sweep.seeds
    steward.scoreboard.say(f"Sweeping {plan.game.info.name} in {prepared.name}: {trials:,} trials")
    try:
        if not steward.schedule.over:
            _run_on_ray(steward, interruption)
    except Exception as error:
        if not ledger.candidates:
            note_log(error, folder.path / LOG)
            folder.discard()
        raise
    conclude()
    return interruption.status or (0 if ledger.ranking() else NOTHING_RANKED)


def _run_on_ray(steward: Steward, interruption: Interruption) -> None:
    plan = steward.plan
    exam = Exam.of(plan.base, plan.game)
    assert exam  # the plan has made sure
    with ray_session(steward.folder.path / LOG, plan.base):
        from rinkside_rl.distributed.placement import place, runs_at_once
        from rinkside_rl.sweeps.dispatch import run_legs

        interruption.arm()
        fitting = 1 if plan.base.hosts else runs_at_once(plan.base)
        wanted = fitting if plan.sweep.parallel == AUTO else int(plan.sweep.parallel)
        lanes = min(wanted, plan.candidates * plan.sweep.seeds)
        placement = place(plan.base, lanes)  # what no trial could get is refused here, once
        steward.scoreboard.say(f"Trials at once: {lanes}. Workers for each: {placement.workers}.")
        with steward.scoreboard:
            run_legs(steward, exam, lanes, interruption)

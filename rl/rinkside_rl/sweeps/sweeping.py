"""`rinkside sweep`, from starting Ray to the final ranking."""

import contextlib
import json

from rinkside_rl.distributed.start import ray_session
from rinkside_rl.exam import Exam
from rinkside_rl.interruption import Interruption
from rinkside_rl.noise import note_log
from rinkside_rl.settings import AUTO
from rinkside_rl.storage import S3
from rinkside_rl.sweeps import summary
from rinkside_rl.sweeps.folder import LOG
from rinkside_rl.sweeps.preparation import Prepared
from rinkside_rl.sweeps.steward import Steward

NOTHING_RANKED = 1


def sweep(prepared: Prepared, as_json: bool) -> int:
    """Returns the exit status."""
    interruption = Interruption()
    steward = Steward(prepared)
    plan, ledger, folder = prepared.plan, prepared.ledger, prepared.folder
    trials = plan.candidates * plan.sweep.seeds
    steward.scoreboard.say(f"Sweeping {plan.game.info.name} in {prepared.name}: {trials:,} trials")
    try:
        with contextlib.suppress(KeyboardInterrupt):  # a second Ctrl-C does not wait for trials
            if not steward.schedule.over:
                _run_on_ray(steward, interruption)
    except Exception as error:
        if not ledger.candidates:
            note_log(error, folder.path / LOG)
            folder.discard()
        raise
    steward.settle()
    finished = steward.schedule.over
    if as_json:
        place = prepared.name if prepared.name.startswith(S3) else str(folder.path.resolve())
        print(json.dumps(summary.as_json(steward.schedule, place, finished)))
    else:
        summary.print_summary(steward.schedule, prepared.name, folder.path, finished)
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

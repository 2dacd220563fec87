"""`rinkside sweep`, from starting Ray to the final ranking."""

import json

from rinkside_rl.config.games import game_folder
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import AUTO
from rinkside_rl.distributed.ray_session import ray_session
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.storage.paths import S3
from rinkside_rl.sweeps import summary
from rinkside_rl.sweeps.folder import LOG, STOPPING
from rinkside_rl.sweeps.preparation import Prepared
from rinkside_rl.sweeps.trial_manager import TrialManager
from rinkside_rl.train.interruption import Interruption
from rinkside_rl.train.log_redirect import note_log

NOTHING_RANKED = 1


def sweep(prepared: Prepared, as_json: bool) -> int:
    """Returns the exit status."""
    manager = TrialManager(prepared)
    plan, state, folder = prepared.plan, prepared.state, prepared.folder

    def conclude() -> None:
        manager.display.close()
        manager.finish()
        schedule, name = manager.schedule, prepared.name
        if as_json:
            place = name if name.startswith(S3) else str(folder.path.resolve())
            print(json.dumps(summary.as_json(schedule, place, schedule.over)))
        else:
            summary.print_summary(schedule, name, folder.path, schedule.over)

    interruption = Interruption(conclude, notify=(folder.path / STOPPING).touch)
    trials = plan.candidates * plan.sweep.seeds
    manager.display.say(f"Sweeping {plan.game.info.name} in {prepared.name}: {trials:,} trials")
    try:
        if not manager.schedule.over:
            _run_on_ray(manager, interruption)
    except Exception as error:
        if not state.candidates:
            note_log(error, folder.path / LOG)
            folder.discard()
        raise
    interruption.conclude()
    return interruption.status or (0 if state.ranking() else NOTHING_RANKED)


def _run_on_ray(manager: TrialManager, interruption: Interruption) -> None:
    plan = manager.plan
    config = RunConfig(plan.base, plan.game)
    assert config.exam  # the plan has made sure
    exam = Exam(config.exam, plan.game)
    with ray_session(manager.folder.path / LOG, game_folder(plan.base)):
        from rinkside_rl.distributed.placement import place, runs_at_once
        from rinkside_rl.sweeps.tune_runner import run_jobs

        fitting = 1 if plan.base.hosts else runs_at_once(config.resources)
        wanted = fitting if plan.sweep.parallel == AUTO else int(plan.sweep.parallel)
        slots = min(wanted, plan.candidates * plan.sweep.seeds)
        placement = place(config.resources, slots)  # what no trial could get is refused here, once
        manager.display.say(f"Trials at once: {slots}. Workers for each: {placement.workers}.")
        with manager.display:
            run_jobs(manager, exam, slots, interruption)

"""A job as a Tune trial."""

import contextlib
import time
from typing import Any

import ray
from ray import tune
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rinkside_rl.sweeps.scheduler import TrialReport

IDLE_SECONDS = 0.05
DIED = "its process died; the machine may have run out of memory"


class JobTrainable(tune.Trainable):
    """Its config holds the trial's `settings` and the `job`. Its results hold `report`.

    Tune confines whatever a trial starts to the trial's placement group, which is fixed. So the
    run lives in an actor outside that group, from where it places its workers as `train` does.
    """

    def setup(self, config: dict[str, Any], arguments: list[ray.ObjectRef]) -> None:
        """`arguments` are the slot's. They stay unopened here, which spares importing torch."""
        self._arguments = arguments
        self._slot: Any = None
        self.reset_config(config)

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        if not self._slot:
            here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), False)
            actor = ray.remote(num_cpus=0, scheduling_strategy=here)(_SlotActor)
            self._slot = actor.remote(*self._arguments)
        self._slot.call.remote("begin", new_config["settings"], new_config["job"])
        self._over = False
        return True

    def step(self) -> dict[str, Any]:
        if self._over:
            time.sleep(IDLE_SECONDS)
            return {"report": None}
        try:
            report = ray.get(self._slot.call.remote("advance"))
        except ray.exceptions.RayError as error:
            report, self._slot = TrialReport(error=_reason(error)), None
        self._over = report.last
        return {"report": report}

    def cleanup(self) -> None:
        if self._slot:
            with contextlib.suppress(ray.exceptions.RayActorError):
                ray.get(self._slot.call.remote("close"))


def _reason(error: BaseException) -> str:
    """Why a trial failed, without Ray's wrapping."""
    while isinstance(error, ray.exceptions.RayTaskError):
        error = error.cause
    if isinstance(error, ray.exceptions.RayActorError):
        return DIED
    return f"{type(error).__name__}: {error}"


class _SlotActor:
    """Imports the TrialSlot in its own process only."""

    def __init__(self, *arguments: Any) -> None:
        from rinkside_rl.sweeps.trial_slot import TrialSlot

        self._slot = TrialSlot(*arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._slot, method)(*arguments)

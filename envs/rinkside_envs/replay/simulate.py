"""Plays one match in this process, as a lockstep host would, and keeps it as a replay."""

from collections.abc import Mapping, Sequence

import numpy as np

from rinkside_envs.env import Contestant
from rinkside_envs.game import Game, Players
from rinkside_envs.replay.recording import LocalSimulation, Replay, capture, check_replayable
from rinkside_proto.table import End

MAX_SECONDS = 3_600.0


def simulate_match(
    game: Game,
    contestants: Sequence[Contestant],
    names: Sequence[str],
    seed: int,
    options: Mapping[str, float],
    seconds: float = MAX_SECONDS,
) -> Replay:
    """There is a contestant and a name for each seat. Stops after `seconds` of the game's time."""
    check_replayable(game)
    info, local, slots = game.info, LocalSimulation(game), np.zeros(1, np.int32)
    match, controllers = local.board["match"], []
    for name, value in {"number": 1, "seed": seed, **options}.items():
        match[name] = value
    for seat, contestant in enumerate(contestants):
        while isinstance(contestant, Mapping):
            contestant = contestant[info.role_of[seat]] or {}
        if isinstance(contestant, str):
            local.board["seats"]["holder"][0, seat] = info.holder(contestant)
        else:
            controllers.append((contestant, Players(slots, np.array([seat], np.int32))))
    local.simulation.start(slots)
    replay = Replay(game, seed, names, capture(local.arrays))
    while match["end"][0] == End.RUNNING and replay.ticks < seconds * info.tick_rate:
        if replay.snapshot_due:
            replay.add_snapshot(capture(local.arrays))
        for controller, players in controllers:
            controller(local.board, players, local.commands)
        local.advance(info.decision_ticks)
        replay.add_ticks(info.decision_ticks, local.commands.tobytes())
    replay.add_snapshot(capture(local.arrays))
    return replay

"""Plays one match in this process, as a lockstep host would, and keeps it as a replay."""

from collections.abc import Mapping, Sequence

import numpy as np

from rinkside_envs.env import Contestant
from rinkside_envs.game import Game, Players
from rinkside_envs.replay.tape import Replay, Stage, capture, check_replayable
from rinkside_proto.table import End

MAX_SECONDS = 3_600.0


def stage_match(
    game: Game,
    contestants: Sequence[Contestant],
    names: Sequence[str],
    seed: int,
    options: Mapping[str, float],
    seconds: float = MAX_SECONDS,
) -> Replay:
    """There is a contestant and a name for each seat. Stops after `seconds` of the game's time."""
    check_replayable(game)
    info, stage, slots = game.info, Stage(game), np.zeros(1, np.int32)
    match, controllers = stage.board["match"], []
    for name, value in {"number": 1, "seed": seed, **options}.items():
        match[name] = value
    for seat, contestant in enumerate(contestants):
        if isinstance(contestant, str):
            stage.board["seats"]["holder"][0, seat] = info.holder(contestant)
        else:
            controllers.append((contestant, Players(slots, np.array([seat], np.int32))))
    stage.simulation.start(slots)
    replay = Replay(game, seed, names, capture(stage.arrays))
    while match["end"][0] == End.RUNNING and replay.ticks < seconds * info.tick_rate:
        if replay.snapshot_due:
            replay.add_snapshot(capture(stage.arrays))
        for controller, players in controllers:
            controller(stage.board, players, stage.commands)
        stage.advance(info.decision_ticks)
        replay.add_ticks(info.decision_ticks, stage.commands.tobytes())
    replay.add_snapshot(capture(stage.arrays))
    return replay

"""Matches between players in this process, and short GIFs of them for TensorBoard.

Importing this needs the extra `viewer`, and raises a UserError that says so without it.
"""

from collections.abc import Mapping, Sequence

from rinkside_envs.display_names import short_name
from rinkside_envs.game import Game
from rinkside_envs.replay.playback import Playback
from rinkside_envs.replay.recording import Replay
from rinkside_envs.replay.simulate import MAX_SECONDS, simulate_match
from rinkside_envs.viewer.camera import Camera
from rinkside_envs.viewer.gif import film
from rinkside_rl.evaluation.adjustment import UNCHANGED, Adjustment
from rinkside_rl.evaluation.players import Player, contestant

CLIP_SECONDS = 4.0
CLIP_RATE = 10  # frames a second
LEAD_IN_SECONDS = 8.0  # played but not shown: a match's first moments are all alike


def clip(
    game: Game,
    player: Player,
    opponent: Player | None,
    *,
    options: Mapping[str, float] | None = None,
    seed: int = 0,
) -> bytes:
    """A few seconds of `player` as the first team. Without a renderer, raises a UserError."""
    camera = Camera(game.info.name)
    players = [(opponent or player) if team else player for team in game.info.team_of]
    names = [
        each if isinstance(each, str) else "rival" if team else "policy"
        for team, each in zip(game.info.team_of, players, strict=True)
    ]
    replay = simulate_players(game, players, names, seed, options, LEAD_IN_SECONDS + CLIP_SECONDS)
    footage = Playback(replay)
    start = max(footage.seconds - CLIP_SECONDS, 0)
    return film(camera, footage, start, CLIP_SECONDS, rate=CLIP_RATE)


def simulate_players(
    game: Game,
    players: Sequence[Player],
    names: Sequence[str],
    seed: int,
    options: Mapping[str, float] | None,
    seconds: float = MAX_SECONDS,
    adjustment: Adjustment = UNCHANGED,
) -> Replay:
    """The adjustment is the first team's."""
    contestants = [
        contestant(each, game, UNCHANGED if game.info.team_of[seat] else adjustment, seed + seat)
        for seat, each in enumerate(players)
    ]
    shown = [short_name(name) for name in names]
    return simulate_match(game, contestants, shown, seed, options or {}, seconds)

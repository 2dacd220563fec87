"""A replay's file, as replay.proto lays it out. All of it is checked before any of it is played."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from google.protobuf.message import DecodeError

from rinkside_envs.game import Game
from rinkside_envs.registry import game_names, load_game
from rinkside_envs.replay import replay_pb2 as pb
from rinkside_envs.replay.recording import HIDDEN, LocalSimulation, Replay, Snapshot, State, capture
from rinkside_proto.deltas import Publisher
from rinkside_proto.errors import ProtocolError, UserError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.mirror import Mirror
from rinkside_proto.table import Channel

FORMAT = 1
SUFFIX = ".replay"
MAX_BYTES = 128 * 2**20  # of a file, and of its match once unpacked
MAX_TICKS = MAX_WHOLE_NUMBER
MAX_ENTRIES = 250_000  # spans, or snapshots: more than one a tick for an hour

_MAGIC = "rinkside replay"
_FIRST_BYTES = pb.ReplayFile(magic=_MAGIC).SerializeToString()


class _DamageError(Exception):
    """The message says what is wrong with the file."""


def encode(replay: Replay) -> bytes:
    match = pb.Match(
        game=replay.game.info.name,
        rules_version=replay.game.info.rules_version,
        seed=replay.seed,
        names=[name.encode(errors="replace").decode() for name in replay.names],
        ticks=[span.ticks for span in replay.spans],
        commands=b"".join(span.commands for span in replay.spans),
    )
    earlier: State = {}
    for tick, state in replay.snapshots:
        changed = {name: content for name, content in state.items() if earlier.get(name) != content}
        match.snapshots.add(tick=tick, arrays=changed)
        earlier = state
    packed = zlib.compress(match.SerializeToString(deterministic=True))
    return pb.ReplayFile(magic=_MAGIC, format=FORMAT, match=packed).SerializeToString()


def is_replay(path: Path) -> bool:
    """Whether this is a file that starts as a replay does, whatever its name."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_FIRST_BYTES)) == _FIRST_BYTES


def read_replay(path: Path) -> Replay:
    if not path.is_file():
        raise UserError(f"there is no file {path}")
    if not is_replay(path):
        raise UserError(f"{path} is not a Rinkside replay")
    try:
        match = _unpack(path)
        return _replay_in(match, _game_of(match, path))
    except (DecodeError, zlib.error) as error:
        raise UserError(f"{path} is damaged: it is cut short, or some bytes changed") from error
    except (_DamageError, ProtocolError) as error:
        raise UserError(f"{path} is damaged: {error}") from error


def _unpack(path: Path) -> pb.Match:
    too_large = UserError(f"{path} holds more than a replay's limit of {MAX_BYTES // 2**20} MiB")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    file = pb.ReplayFile.FromString(path.read_bytes())
    if file.format > FORMAT:
        raise UserError(
            f"{path} has format {file.format}, and this Rinkside reads format {FORMAT}; upgrade it"
        )
    unpacker = zlib.decompressobj()
    content = unpacker.decompress(file.match, MAX_BYTES)
    if len(content) == MAX_BYTES:
        raise too_large
    _require(unpacker.eof and file.format == FORMAT, "it is cut short, or some bytes changed")
    return pb.Match.FromString(content)


def _game_of(match: pb.Match, path: Path) -> Game:
    if match.game not in game_names():
        raise UserError(f"{path} is a replay of {match.game[:64]!r}, which this Rinkside lacks")
    game = load_game(match.game)
    if match.rules_version != game.info.rules_version:
        raise UserError(
            f"{path} was played under version {match.rules_version} of {match.game}'s rules, "
            f"and this Rinkside has version {game.info.rules_version}"
        )
    return game


def _replay_in(match: pb.Match, game: Game) -> Replay:
    _require(len(match.names) == game.info.seats, "it does not name a player for each seat")
    _require(0 < len(match.snapshots) <= MAX_ENTRIES, "it has no snapshots, or too many")
    _require(len(match.ticks) <= MAX_ENTRIES and sum(match.ticks) <= MAX_TICKS, "it is too long")
    times = [snapshot.tick for snapshot in match.snapshots]
    in_order = times == sorted(times) and times[0] == 0 and times[-1] <= sum(match.ticks)
    _require(in_order, "its snapshots are out of order")
    *_, channel = game.info.command_channels
    commands, size = match.commands, channel.allocate(1).nbytes
    _require(len(commands) == size * len(match.ticks), "its commands do not fit its ticks")
    _check_values(channel, commands)
    snapshots = _snapshots_in(match, game)
    replay = Replay(game, match.seed, match.names, snapshots[0].state)
    replay.snapshots = snapshots
    for span, ticks in enumerate(match.ticks):
        replay.add_ticks(ticks, commands[span * size : (span + 1) * size])
    return replay


def _snapshots_in(match: pb.Match, game: Game) -> list[Snapshot]:
    """Hidden arrays that no longer fit are passed over: bots may change under the same rules."""
    arrays = LocalSimulation(game).arrays
    state, snapshots = capture(arrays), []
    sizes = {name: len(content) for name, content in state.items()}
    for snapshot in match.snapshots:
        stored = dict(snapshot.arrays)
        fitting = {name: data for name, data in stored.items() if len(data) == sizes.get(name)}
        for name in stored.keys() - fitting.keys():
            _require(name.startswith(HIDDEN), f"a snapshot's {name[:64]!r} does not fit the game")
        for name in fitting.keys() - {channel.name for channel in game.info.state_channels}:
            values = np.frombuffer(fitting[name], arrays[name].dtype)
            _require(bool((values == values).all()), f"{name} holds something that is no number")
        state = state | fitting
        snapshots.append(Snapshot(snapshot.tick, state))
    for channel in game.info.state_channels:
        is_there = channel.name in (*match.snapshots[0].arrays, *game.counters)
        _require(is_there, f"it starts without {channel.name!r}")
        _check_values(channel, b"".join({each.state[channel.name] for each in snapshots}))
    return snapshots


def _check_values(channel: Channel, rows: bytes) -> None:
    """Hold rows to the channel's ranges, as the link would: the rules rely on them."""
    if rows:
        records = np.frombuffer(rows, channel.allocate(1).dtype).reshape(-1, *channel.shape)
        board, channel = {channel.name: records.copy()}, replace(channel, changes_with=())
        Mirror([channel], board).apply(Publisher([channel], board).changes(since=0))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _DamageError(otherwise)

"""Records the matches that a client plays over a link, on any host.

A client sees a rounded board and nothing of the hidden state, so the recorder runs the same
commands through a simulation of its own and takes its snapshots from that. In lockstep the two
agree exactly. In real time a command may land a tick late, or come from another client; wherever
the copy then strays from the host's board it is corrected, and the correction is a snapshot.
"""

import itertools
import os
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.display_names import RESULTS, STRANGER, client_names, seat_names, short_name
from rinkside_envs.env import Env
from rinkside_envs.game import Game, Ints
from rinkside_envs.replay.file import SUFFIX, encode
from rinkside_envs.replay.recording import LocalSimulation, Replay, capture, check_replayable
from rinkside_proto import Link
from rinkside_proto.errors import UserError, writing
from rinkside_proto.table import CLIENT, End, Records, as_values

REALTIME_TOLERANCE = 12  # × a channel's threshold: too little to see, and it keeps files small


class Recorder:
    """Call `note` after each `Env.step`. A match is saved as it ends, or on leaving the `with`.

    Files are numbered on from those in the folder and named for the player's result.
    """

    def __init__(
        self,
        game: Game,
        folder: Path,
        player: str,
        opponent: str | None = None,
        teammate: str | None = None,
    ) -> None:
        check_replayable(game)
        self.saved: list[Path] = []
        self._game = game
        self._folder = folder
        self._names = (short_name(player), short_name(opponent or STRANGER))
        self._teammate = teammate and short_name(teammate)
        self._numbers = itertools.count(_prepare(folder) + 1)
        self._copy: _Copy | None = None
        self._replays: dict[int, Replay] = {}  # by slot, while the match runs

    def note(self, env: Env) -> None:
        link, match = env.link, env.link.board["match"]
        copy = self._copy = self._copy or _Copy(self._game, link)
        replaced = match["number"] != copy.board["match"]["number"]
        for slot in (replaced & copy.running).nonzero()[0].tolist():
            self._save(slot, "unfinished")
        copy.running[replaced] = False
        for ticks, commands in copy.catch_up():
            for slot, replay in self._replays.items():
                replay.add_ticks(ticks[slot], commands[slot].tobytes())
        begun = (replaced & (env.match_end == End.RUNNING)).nonzero()[0]
        copy.start(begun.astype(np.int32))
        corrected = copy.correct()
        ended = copy.running & (match["end"] != End.RUNNING)
        worth_keeping = (corrected | ended).tolist()
        for slot, replay in self._replays.items():
            if worth_keeping[slot] or replay.snapshot_due:
                replay.add_snapshot(capture(copy.arrays, slot))
        for slot in begun.tolist():
            clients = client_names(env, slot, *self._names, self._teammate)
            names = seat_names(link.game, link.board["seats"][slot], clients)
            start = capture(copy.arrays, slot)
            self._replays[slot] = Replay(self._game, int(match["seed"][slot]), names, start)
        slots = ended.nonzero()[0].astype(np.int32)
        for slot, result in zip(slots.tolist(), env.results(slots), strict=True):
            finished = match["end"][slot] == End.FINISHED
            self._save(slot, RESULTS[int(result)] if finished else "unfinished")
        copy.running[slots] = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for slot in list(self._replays):
            self._save(slot, "unfinished")

    def _save(self, slot: int, result: str) -> None:
        content = encode(self._replays.pop(slot))
        for number in self._numbers:
            path = self._folder / f"{number:04}-{result}{SUFFIX}"
            try:
                with writing(path), path.open("xb") as file:
                    file.write(content)
            except FileExistsError:
                continue  # another recorder shares the folder
            self.saved.append(path)
            return


class _Copy(LocalSimulation):
    """Plays the link's matches again, from what this client sent."""

    def __init__(self, game: Game, link: Link) -> None:
        super().__init__(game, link.matches)
        self.running = np.zeros(link.matches, bool)
        self._link = link
        self._frame = link.frame
        self._commanded = np.zeros(link.matches, bool)  # it has an earlier command, to linger

    def start(self, slots: Ints) -> None:
        if len(slots):
            for name in ("match", "seats"):
                self.board[name][slots] = self._link.board[name][slots]
            self.simulation.start(slots)
            self.running[slots], self._commanded[slots] = True, False

    def catch_up(self) -> list[tuple[list[int], Records]]:
        """Run to the link's frame. Returns the ticks and commands of each slot, in stretches."""
        link, stretches = self._link, []
        ticks = (link.frame - self._frame) * (1 if link.realtime else link.game.decision_ticks)
        self._frame = link.frame
        lingering = self.running & self._commanded & (not link.realtime)
        delay = (self.board["match"]["delay"] * lingering).astype(np.int32)
        if delay.any():
            stretches.append(self._run(delay))
        self.commands[:] = link.commands
        self.commands[self.board["seats"]["holder"] != CLIENT] = 0  # unread, and zeros pack well
        self._commanded[:] = True
        return [*stretches, self._run((ticks * self.running - delay).astype(np.int32))]

    def correct(self) -> NDArray[np.bool_]:
        """Take the host's rows wherever ours stray from them. Returns a mask of those slots."""
        link, corrected = self._link, np.zeros_like(self.running)
        slack = REALTIME_TOLERANCE if link.realtime else 1
        for channel in link.game.state_channels:
            ours, theirs = (
                as_values(board[channel.name]).reshape(-1, channel.width)
                for board in (self.board, link.board)
            )
            strayed = self.running & (np.abs(ours - theirs) > slack * channel.threshold).any(axis=1)
            ours[strayed] = theirs[strayed]
            corrected |= strayed
        return corrected

    def _run(self, ticks: Ints) -> tuple[list[int], Records]:
        self.advance(ticks)
        return ticks.tolist(), self.commands.copy()


def _prepare(folder: Path) -> int:
    """Make the folder. Returns the highest number among its replays."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make the folder {folder} for replays: {error.strerror}") from error
    if not os.access(folder, os.W_OK):
        raise UserError(f"cannot write replays in {folder}")
    starts = (path.name.partition("-")[0] for path in folder.glob(f"*{SUFFIX}"))
    return max((int(start) for start in starts if start.isdecimal()), default=0)

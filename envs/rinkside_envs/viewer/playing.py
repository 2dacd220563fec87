"""A person in a window, as a real-time client of a host."""

import math
import time
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pygame

from rinkside_envs.display_names import PERSON, client_names, seat_names
from rinkside_envs.env import Contestant, Controller, Env
from rinkside_envs.game import Players
from rinkside_envs.seating import players_in
from rinkside_envs.viewer.camera import describe_result
from rinkside_envs.viewer.window import Window
from rinkside_proto import End, Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, Records

BREAK_SECONDS = 3.0  # before each match
_START_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER)


class Session:
    """The person is the environment's one player."""

    def __init__(
        self,
        window: Window,
        env: Env,
        opponent: Contestant | None,
        opponent_name: str,
        after_step: Callable[[Env], None] | None = None,
        teammate: Contestant | None = None,
        teammate_name: str | None = None,
    ) -> None:
        link = env.link
        if not link.realtime or link.matches != 1:
            raise UserError("a person needs a host with one match in real time: add --realtime")
        self._window = window
        self._env = env
        self._opponent, self._teammate = _paced(opponent, link), _paced(teammate, link)
        self._clients = client_names(env, 0, PERSON, opponent_name, teammate_name)
        self._after_step = after_step

    def play(self, seeds: Iterator[int], options: Mapping[str, float]) -> Iterator[str]:
        """Play a match for each seed until the window is closed, and yield each result."""
        env, board = self._env, self._env.link.board
        for seed in seeds:
            self._take_break()
            if self._window.closed:
                return
            env.begin(
                env.slots,
                np.array([seed]),
                self._opponent,
                player=self._obey,
                teammate=self._teammate,
                options=options,
            )
            while not len(self._frame(self._notice_in_match())):
                self._window.read_input()
                if self._window.closed:
                    return
            if env.end[0] == End.FINISHED:
                yield describe_result(board, self._names())[0]

    def _take_break(self) -> None:
        until = time.monotonic() + BREAK_SECONDS
        while (left := until - time.monotonic()) > 0 and not self._window.closed:
            self._frame(f"Next match in {math.ceil(left)}")
            if any(key in _START_KEYS for key in self._window.read_input()):
                return

    def _notice_in_match(self) -> str:
        return "" if self._env.end[0] == End.RUNNING else "Waiting for the match to start"

    def _frame(self, notice: str) -> np.ndarray:
        """Answer the host, wait a frame's time and draw. Returns the slot if its match ended."""
        window, link = self._window, self._env.link
        frame = link.frame
        ended = self._env.step()
        if self._after_step:
            self._after_step(self._env)
        elapsed = (link.frame - frame) / link.game.tick_rate
        picture = window.camera.shoot(link.board, self._names(), elapsed, notice)
        window.compose(picture, window.camera.renderer.help)
        pygame.display.flip()
        return ended

    def _names(self) -> tuple[str, ...]:
        link = self._env.link
        return seat_names(link.game, link.board["seats"][0], self._clients)

    def _obey(self, board: Board, players: Players, commands: Records) -> None:
        window = self._window
        window.camera.renderer.command(board, int(players.seats[0]), window.controls, commands)


def _paced(contestant: Contestant | None, link: Link, role: str = "") -> Contestant | None:
    if isinstance(contestant, Mapping):
        return {name: _paced(each, link, name) for name, each in contestant.items()}
    return _Paced(contestant, link, role) if callable(contestant) else contestant


class _Paced:
    """Lets a policy decide at the pace that it trained at, though the link answers more often."""

    def __init__(self, controller: Controller, link: Link, role: str) -> None:
        self._controller = controller
        self._link = link
        self._due = 0  # a frame's number
        players = players_in(link.game.role_of[None] == role)
        controller(link.board, players, link.commands.copy())  # compiles before play

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        frame, ticks = self._link.frame, self._link.game.decision_ticks
        if frame >= self._due:
            self._due = frame + ticks - (frame - self._due) % ticks
            self._controller(board, players, commands)

"""A person's paddle. It follows the mouse or the direction keys, whichever was used last."""

import pygame

from rinkside_envs.polypuck.renderer.arena import to_cells
from rinkside_envs.polypuck.rules import Ability
from rinkside_envs.viewer.renderer import Controls
from rinkside_proto.table import Board

HELP = {
    "Mouse, WASD or arrows": "move",
    "Click or Space": "fireball",
    "Right click or Shift": "dash",
}
KEY_REACH = 2.0  # cells ahead of the paddle
GRAIN = 1 / 32  # cells, about a pixel; round numbers keep a replay small

_DIRECTIONS = {
    (-1, 0): {pygame.K_LEFT, pygame.K_a},
    (1, 0): {pygame.K_RIGHT, pygame.K_d},
    (0, 1): {pygame.K_UP, pygame.K_w},
    (0, -1): {pygame.K_DOWN, pygame.K_s},
}


class Hand:
    def __init__(self) -> None:
        self._mouse: tuple[int, int] | None = None
        self._target: pygame.Vector2 | None = None  # where to come to rest

    def command(self, board: Board, seat: int, controls: Controls) -> tuple[float, float, int]:
        paddle = pygame.Vector2(board["paddles"][0, seat].tolist())
        held = [direction for direction, keys in _DIRECTIONS.items() if keys & controls.keys]
        if held:
            self._target = None
            target = paddle + KEY_REACH * sum(map(pygame.Vector2, held), pygame.Vector2())
        elif controls.mouse and controls.mouse != self._mouse:
            target = self._target = pygame.Vector2(to_cells(controls.mouse))
        else:
            target = self._target = paddle if self._target is None else self._target
        self._mouse = controls.mouse
        x, y = (round(value / GRAIN) * GRAIN for value in target)
        return x, y, _ability(board, seat, controls)


def _ability(board: Board, seat: int, controls: Controls) -> Ability:
    """A command has room for one, so a dash that is not ready gives way to a fireball."""
    keys, buttons = controls.keys, controls.buttons
    dash = pygame.BUTTON_RIGHT in buttons or keys & {pygame.K_LSHIFT, pygame.K_RSHIFT}
    if dash and board["ready_at"]["dash"][0, seat] <= board["clock"]["tick"][0]:
        return Ability.DASH
    fire = pygame.BUTTON_LEFT in buttons or pygame.K_SPACE in keys
    return Ability.FIREBALL if fire else Ability.NONE

"""A window: a game's picture above a strip of help, and the mouse and keyboard."""

import os
import warnings
from collections.abc import Mapping
from typing import Self

import pygame

from rinkside_envs.viewer import paint
from rinkside_envs.viewer.camera import Camera
from rinkside_envs.viewer.renderer import Controls
from rinkside_proto.errors import UserError

FRAMES_PER_SECOND = 60
FOOTER_HEIGHT = 48
HELP_SIZE = 20
TAP_FRAMES = 3  # the shortest press lasts this long, so that a host on its own clock sees it
_INVISIBLE_DRIVERS = ("offscreen", "dummy")


class _Held:
    """Which keys, or which buttons, are down."""

    def __init__(self) -> None:
        self.down: set[int] = set()
        self._taps: dict[int, int] = {}  # the frames that each has left

    def press(self, code: int) -> None:
        self.down.add(code)
        self._taps[code] = TAP_FRAMES

    def next_frame(self) -> frozenset[int]:
        held = frozenset(self.down | self._taps.keys())
        self._taps = {code: left - 1 for code, left in self._taps.items() if left > 1}
        return held


class Window:
    """Escape closes it, and Tab switches the camera's overlay."""

    def __init__(self, camera: Camera, title: str) -> None:
        pygame.display.init()
        asked_for = os.environ.get("SDL_VIDEODRIVER")
        if pygame.display.get_driver() in _INVISIBLE_DRIVERS and not asked_for:
            pygame.display.quit()
            raise UserError("there is no display to open a window on; `watch --gif` needs none")
        width, height = camera.picture.get_size()
        pygame.display.set_caption(f"{title} - Rinkside")
        size, flags = (width, height + FOOTER_HEIGHT), pygame.SCALED | pygame.RESIZABLE
        with warnings.catch_warnings(action="ignore"):  # that it draws without a graphics card
            self.screen = pygame.display.set_mode(size, flags)
        self.footer = pygame.Rect(0, height, width, FOOTER_HEIGHT)
        self.camera = camera
        self.controls = Controls()
        self.closed = False
        self._keys, self._buttons = _Held(), _Held()

    def read_input(self) -> list[int]:
        """Bring `controls` up to date. Returns the keys that were pressed since the last call."""
        pressed, mouse = [], self.controls.mouse
        for event in pygame.event.get():
            match event.type:
                case pygame.QUIT:
                    self.closed = True
                case pygame.KEYDOWN:
                    self._keys.press(event.key)
                    pressed.append(event.key)
                case pygame.KEYUP:
                    self._keys.down.discard(event.key)
                case pygame.MOUSEBUTTONDOWN:
                    self._buttons.press(event.button)
                    mouse = event.pos
                case pygame.MOUSEBUTTONUP:
                    self._buttons.down.discard(event.button)
                case pygame.MOUSEMOTION:
                    mouse = event.pos
        self.controls = Controls(self._keys.next_frame(), self._buttons.next_frame(), mouse)
        self.closed |= pygame.K_ESCAPE in pressed
        self.camera.overlay ^= pygame.K_TAB in pressed
        return pressed

    def compose(self, picture: pygame.Surface, help: Mapping[str, str]) -> None:
        """Lay out the next frame, which `pygame.display.flip` then shows."""
        self.screen.blit(picture, (0, 0))
        self.screen.fill(paint.NIGHT, self.footer)
        x, y = 32, self.footer.bottom - 16
        for keys, effect in {**help, "Tab": "overlay", "Esc": "quit"}.items():
            x = paint.write(self.screen, keys, HELP_SIZE, midleft=(x, y)).right + 6
            x = paint.write(self.screen, effect, HELP_SIZE, paint.MUTED, midleft=(x, y)).right + 20

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pygame.display.quit()

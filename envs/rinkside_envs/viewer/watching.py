"""Footage in a window, with pause, speed and seek."""

import pygame

from rinkside_envs.viewer import paint
from rinkside_envs.viewer.camera import Footage
from rinkside_envs.viewer.live import Broadcast
from rinkside_envs.viewer.window import FRAMES_PER_SECOND, HELP_SIZE, Window

MIN_SPEED, MAX_SPEED = 1 / 8, 16.0
HELP = {"Space": "pause", "Up / Down": "speed", "Left / Right": "5 s", ", / .": "one frame"}
_JUMPS = {pygame.K_LEFT: -5.0, pygame.K_RIGHT: 5.0, pygame.K_HOME: -1e9, pygame.K_END: 1e9}
_NUDGES = {pygame.K_COMMA: -1 / FRAMES_PER_SECOND, pygame.K_PERIOD: 1 / FRAMES_PER_SECOND}
_SPEED_FACTORS = {pygame.K_UP: 2.0, pygame.K_DOWN: 0.5}


class Watcher:
    def __init__(self, window: Window, footage: Footage, start: float, speed: float) -> None:
        self.position = start  # seconds into the footage
        self.speed = speed
        self.paused = False
        self.timeline = pygame.Rect(32, window.footer.top + 2, window.footer.width - 64, 8)
        self._window = window
        self._footage = footage

    def run(self) -> None:
        """Show the footage until the window is closed. At its end it waits."""
        clock, footage = pygame.Clock(), self._footage
        while not self._window.closed:
            if isinstance(footage, Broadcast):
                self.position -= footage.receive()  # which also keeps the time
                self.show_frame(clock.tick() / 1_000)
            else:
                self.show_frame(clock.tick(FRAMES_PER_SECOND) / 1_000)

    def show_frame(self, seconds: float) -> None:
        """Act on the person's input and on the time that has passed, and draw."""
        window, footage = self._window, self._footage
        for key in window.read_input():
            self._press(key)
        elapsed = 0.0 if self.paused else seconds * self.speed
        self.position += elapsed
        mouse = window.controls.mouse
        if mouse and pygame.BUTTON_LEFT in window.controls.buttons and self._on_timeline(mouse):
            self._jump((mouse[0] - self.timeline.left) / self.timeline.width * footage.seconds)
        self.position = min(max(self.position, 0.0), footage.seconds)
        footage.seek(self.position)
        window.compose(window.camera.shoot(footage.board, footage.names, elapsed), HELP)
        self._draw_timeline()
        pygame.display.flip()

    def _press(self, key: int) -> None:
        self.paused ^= key == pygame.K_SPACE
        self.speed = min(max(self.speed * _SPEED_FACTORS.get(key, 1), MIN_SPEED), MAX_SPEED)
        if key in _JUMPS:
            self._jump(self.position + _JUMPS[key])
        if key in _NUDGES:
            self.paused = True
            self._jump(self.position + _NUDGES[key])

    def _jump(self, seconds: float) -> None:
        self.position = min(max(seconds, 0.0), self._footage.seconds)
        self._window.camera.cut()

    def _on_timeline(self, mouse: tuple[int, int]) -> bool:
        return self.timeline.inflate(64, 24).collidepoint(mouse)

    def _draw_timeline(self) -> None:
        screen, length = self._window.screen, self._footage.seconds
        paint.bar(screen, self.timeline, self.position / length if length else 1, paint.WHITE)
        pace = "paused" if self.paused else f"{self.speed:g}×"
        status = f"{pace}   {paint.clock(self.position)} / {paint.clock(length)}"
        place = (self.timeline.right, self._window.footer.bottom - 16)
        paint.write(screen, status, HELP_SIZE, midright=place)

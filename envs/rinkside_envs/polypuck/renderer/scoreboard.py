"""The strip above the rink: names, score, clock, cooldowns and moods."""

import math

import pygame

from rinkside_envs.polypuck import rules
from rinkside_envs.polypuck.renderer.arena import RINK
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.renderer import Scene

LAST_SECONDS = 10  # the clock turns red
GAUGE = (110, 8)  # pixels
_MOOD_COLOURS = (paint.GREEN, paint.AMBER, paint.RED)
_COOLDOWNS = {"dash": rules.DASH_COOLDOWN_TICKS, "fireball": rules.FIREBALL_COOLDOWN_TICKS}


def draw(picture: pygame.Surface, scene: Scene) -> None:
    board = scene.board
    played = board["clock"]["tick"][0] / rules.TICK_RATE
    left = max(math.ceil(board["match"]["seconds"][0] - played), 0)
    colour = paint.RED if left <= LAST_SECONDS else paint.WHITE
    pygame.draw.rect(picture, paint.PANEL, (RINK.centerx - 52, 28, 104, 44), border_radius=22)
    paint.write(picture, paint.clock(left), 40, colour, center=(RINK.centerx, 51))
    for seat in range(rules.SIDES):
        _draw_side(picture, scene, seat)


def _draw_side(picture: pygame.Surface, scene: Scene, seat: int) -> None:
    """Laid out from the seat's own end towards the middle."""
    board, colour = scene.board, paint.SEAT_COLOURS[seat]
    edge, inward, anchor = ((RINK.left, 1, "midleft"), (RINK.right, -1, "midright"))[seat]

    def at(depth: float, y: float) -> dict[str, paint.Pixel]:
        return {anchor: (edge + inward * depth, y)}

    goals = str(int(board["score"]["goals"][0, seat]))
    paint.write(picture, goals, 88, colour, center=(RINK.centerx - inward * 92, 53))
    names = " & ".join(scene.names[seat :: rules.SIDES])
    paint.write(picture, names, 40, colour, width=340, **at(0, 28))
    for index, (ability, cooldown) in enumerate(_COOLDOWNS.items()):
        waits = board["ready_at"][ability][0, seat :: rules.SIDES] - board["clock"]["tick"][0]
        tint, depth = paint.WHITE if waits.min() <= 0 else paint.MUTED, index * (GAUGE[0] + 12)
        paint.write(picture, ability, 26, tint, width=None, **at(depth, 62))
        for pair, wait in enumerate(waits):
            gauge = pygame.Rect((0, 0), GAUGE).move_to(**at(depth, 80 + pair * (GAUGE[1] + 1)))
            paint.bar(picture, gauge, 1 - wait / cooldown, colour if wait <= 0 else paint.MUTED)
    mood = rules.Mood(int(board["moods"]["mood"][0, seat]))
    tint, chip = _MOOD_COLOURS[mood], pygame.Rect(0, 0, 104, 30).move_to(**at(244, 69))
    pygame.draw.rect(picture, paint.mix(paint.NIGHT, tint, 0.18), chip, border_radius=15)
    paint.write(picture, mood.name.lower(), 26, tint, center=chip.center)

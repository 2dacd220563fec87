"""The strip above the map: names, health, the turn's clock and its allowance."""

import math

import pygame

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.renderer.landscape import FIELD
from rinkside_envs.artillery.rules import Mode, Stage
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.renderer import Scene

LAST_SECONDS = 3  # the clock turns red
SIDE_WIDTH = 330  # pixels


def draw(picture: pygame.Surface, scene: Scene) -> None:
    setup, turn = scene.board["match"][0], scene.board["turn"][0]
    mode = Mode(setup["mode"])
    title = f"turn {turn['number'] + 1:.0f} of {setup['turns']:.0f}"
    title = title if mode == Mode.DUEL else mode.name.lower().replace("_", " ")
    paint.write(picture, title, 28, paint.MUTED, center=(FIELD.centerx, 74))
    if turn["stage"] == Stage.CONTROL:
        left = math.ceil((rules.TURN_LENGTHS[mode] - turn["stage_ticks"]) / rules.TICK_RATE)
        colour = paint.RED if left <= LAST_SECONDS else paint.SEAT_COLOURS[int(turn["seat"])]
        paint.write(picture, paint.clock(max(left, 0)), 56, colour, center=(FIELD.centerx, 36))
    # Each name goes on the side where its character stands.
    swapped = int(scene.board["bodies"]["x"][0].argmin())
    for seat in range(rules.SEATS):
        _draw_side(picture, scene, seat, on_right=bool(seat ^ swapped))


def _draw_side(picture: pygame.Surface, scene: Scene, seat: int, on_right: bool) -> None:
    board, colour, turn = scene.board, paint.SEAT_COLOURS[seat], scene.board["turn"][0]
    left = FIELD.right - 8 - SIDE_WIDTH if on_right else FIELD.left + 8
    health = board["score"]["health"][0, seat]
    paint.write(picture, scene.names[seat], 40, colour, width=SIDE_WIDTH - 70, midleft=(left, 28))
    paint.write(picture, f"{health:.0f}", 40, width=None, midright=(left + SIDE_WIDTH, 28))
    paint.bar(picture, pygame.Rect(left, 50, SIDE_WIDTH, 12), health / rules.MAX_HEALTH, colour)
    full = rules.ALLOWANCES[int(board["match"]["mode"][0])]
    if full and turn["seat"] == seat and turn["stage"] == Stage.CONTROL:
        paint.write(picture, "walk", 26, paint.MUTED, midleft=(left, 78))
        gauge = pygame.Rect(left + 52, 75, SIDE_WIDTH - 52, 8)
        paint.bar(picture, gauge, turn["allowance"] / full, paint.GREEN)

import io

import numpy as np
import pygame
import pytest
from PIL import Image, ImageSequence

from rinkside_envs.polypuck import GAME
from rinkside_envs.polypuck.renderer.arena import to_pixel
from rinkside_envs.registry import game_names, load_game
from rinkside_envs.replay.playback import Playback
from rinkside_envs.replay.recording import capture
from rinkside_envs.replay.simulate import simulate_match
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.camera import Camera, describe_result
from rinkside_envs.viewer.gif import film, still
from rinkside_envs.viewer.renderer import Controls, find_renderer
from rinkside_proto.errors import UserError
from rinkside_proto.table import new_board
from tests.envs.polypuck.rink import Rink


def bot_match(name):
    game = load_game(name)
    bots = game.info.bots[-1:] * game.info.seats
    return Playback(simulate_match(game, bots, bots, 1, {}))


@pytest.mark.parametrize("game", game_names())
def test_every_game_draws_a_whole_match_and_leaves_the_board_alone(game):
    playback, camera, pictures = bot_match(game), Camera(game), set()
    for moment in np.linspace(0, playback.seconds, 30):
        playback.seek(moment)
        before, camera.overlay = capture(playback.board), not camera.overlay
        picture = camera.shoot(playback.board, playback.names, playback.seconds / 30)
        pictures.add(hash(pygame.image.tobytes(picture, "RGB")))
        assert capture(playback.board) == before
    assert len(pictures) > 20


@pytest.mark.parametrize("game", game_names())
def test_every_game_turns_any_controls_into_commands_that_the_link_accepts(game):
    info, board, renderer = load_game(game).info, bot_match(game).board, find_renderer(game)()
    out, random = new_board(info.command_channels, 1)["commands"], np.random.default_rng(0)
    keys = [code for name, code in vars(pygame).items() if name.startswith("K_")]
    given = set()
    for _ in range(100):
        mouse = tuple(random.integers(-2000, 4000, 2).tolist())
        held = frozenset(random.choice(keys, 60).tolist())
        renderer.command(
            board, 0, Controls(held, frozenset(random.choice(4, 1).tolist()), mouse), out
        )
        given.add(out.tobytes())
        for field in info.commands:
            assert field.low <= out[field.name][0, 0] <= field.high
    assert len(given) > 3


def test_a_game_with_no_renderer_is_named():
    with pytest.raises(UserError, match="'racer' has no renderer"):
        Camera("racer")


def test_bodies_are_drawn_where_they_are():
    rink = Rink([1, 2])
    rink["puck"][1] = (3, 5, 12, 0)
    rink["paddles"][1] = [(-6, -4), (7, 2)]
    picture = still(GAME.info, rink.board, slot=1)
    assert picture.getpixel(to_pixel(3, 5)) == paint.WHITE
    assert picture.getpixel(to_pixel(-6 + 0.7, -4)) == paint.SEAT_COLOURS[0]
    assert picture.getpixel(to_pixel(7, 2 + 0.7)) == paint.SEAT_COLOURS[1]


@pytest.mark.parametrize(
    ("channel", "field", "values"),
    [
        ("score", "goals", (0, 1, 12)),
        ("clock", "tick", (0, 60, 7100)),
        ("blocks", "health", range(6)),
        ("ready_at", "dash", (0, 60, 120)),
        ("ready_at", "fireball", (0, 150, 300)),
        ("moods", "mood", range(3)),
    ],
)
def test_the_picture_shows(channel, field, values):
    rink, pictures = Rink(), set()
    for value in values:
        rink[channel][field] = value
        pictures.add(still(GAME.info, rink.board).tobytes())
    assert len(pictures) == len(values)


@pytest.mark.parametrize("name", ["", "a\0b\nc", "🏒" * 5, "long " * 10_000, "\udcff", "\u0301"])
def test_any_name_stays_in_its_corner(name):
    board = Rink().board
    plain, named = (
        pygame.surfarray.array3d(Camera("polypuck").shoot(board, (each, "b"), 0))
        for each in ("a", name)
    )
    assert (plain[380:] == named[380:]).all()


@pytest.mark.parametrize(
    ("end", "results", "words"),
    [(0, (0, 0), ""), (1, (-1, 1), "b won"), (1, (0, 0), "Draw"), (2, (0, 0), "Match cut short")],
)
def test_the_result_is_put_in_words(end, results, words):
    rink = Rink()
    rink["match"]["end"], rink["seats"]["result"] = end, results
    assert describe_result(rink.board, ("a", "b"))[0] == words


def test_a_gif_shows_the_match_at_the_speed_asked_for():
    playback = bot_match("polypuck")
    gif = film(Camera("polypuck"), playback, start=10, seconds=2, speed=2)
    image = Image.open(io.BytesIO(gif))
    assert image.size == (512, 328)
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(image)] == [50] * 20 + [1000]
    image.seek(10)
    playback.seek(11)
    x, y = to_pixel(*playback.board["puck"][0].tolist()[:2])
    assert image.convert("RGB").getpixel((x / 2, y / 2)) == pytest.approx(paint.WHITE, abs=20)


def test_a_gif_ends_with_its_match_and_cannot_start_after_it():
    playback = bot_match("polypuck")
    gif = film(Camera("polypuck"), playback, start=playback.seconds, seconds=10)
    assert Image.open(io.BytesIO(gif)).n_frames == 1
    with pytest.raises(UserError, match="nothing is at 500 s"):
        film(Camera("polypuck"), playback, start=500, seconds=1)

import numpy as np
import pytest

from rinkside_envs.referee import Referee
from rinkside_proto import End
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import CLIENT, new_board, next_number
from tests.support import toy

WEAK, STRONG = 1, 2


class Player:
    def __init__(self, *seats, push=0, **request):
        self.seats = seats
        self.board = new_board(toy.INFO.command_channels, 2)
        self.board["commands"]["push"] = push
        for name, value in request.items():
            self.board["request"][name] = value


def column(referee, channel, field):
    return referee.board[channel][field].tolist()


def test_with_no_player_bots_play_one_match_after_another():
    referee = Referee(toy.GAME, 2, opponent="weak")
    for _ in range(12):
        referee.tick([])
    assert column(referee, "match", "end") == [End.FINISHED] * 2
    assert column(referee, "score", "points") == [[12 * WEAK] * 2] * 2
    assert referee.tick([]).tolist() == [0, 1]
    assert column(referee, "match", "number") == [2, 2]


def test_a_request_starts_a_match_that_first_shows_its_opening():
    referee, player = Referee(toy.GAME, 2), Player(0, number=[0, 2], seed=77, length=5)
    assert referee.step([player]).tolist() == [1]
    assert referee.board["match"][1].tolist() == (2, 77, 0, 5, End.RUNNING)
    assert column(referee, "clock", "tick") == [4, 0]
    assert column(referee, "seats", "holder") == [[STRONG, STRONG], [CLIENT, STRONG]]


def test_an_ended_match_holds_until_the_next_is_asked_for():
    referee, player = Referee(toy.GAME, 2), Player(0, push=9, number=2, length=5)
    for _ in range(9):
        referee.step([player])
    assert column(referee, "clock", "tick") == [5, 5]
    assert column(referee, "seats", "result") == [[1, -1]] * 2
    player.board["request"]["number"][0] = 3
    referee.step([player])
    assert column(referee, "seats", "result") == [[0, 0], [1, -1]]


def test_one_request_cuts_a_match_and_the_next_waits_for_all():
    referee = Referee(toy.GAME, 2)
    first, second = Player(0, seed=1), Player(1, number=[2, 0], seed=2)
    referee.step([first, second])
    assert column(referee, "match", "end") == [End.CUT, End.RUNNING]
    first.board["request"]["number"][0] = 2
    assert referee.step([first, second]).tolist() == [0]
    assert referee.board["match"]["seed"][0] == 1


def test_a_player_commands_only_its_own_seats_and_a_bot_takes_them_when_it_leaves():
    referee, players = Referee(toy.GAME, 2), [Player(n, push=5 + n, number=2) for n in (0, 1)]
    referee.step(players)
    referee.step(players)
    assert column(referee, "score", "points")[0] == [20, 24]
    referee.step(players[:1])
    assert column(referee, "score", "points")[0] == [40, 24 + 4 * STRONG]


@pytest.mark.parametrize("delay", [0, 1, 4])
def test_a_delay_keeps_the_previous_command_but_not_the_previous_matchs(delay):
    referee, player = Referee(toy.GAME, 2), Player(0, push=9, number=2, delay=delay)
    for push in (9, 1, 2):
        player.board["commands"]["push"] = push
        referee.step([player])
    assert referee.board["score"]["points"][0, 0] == 4 * 1 + delay * 1 + (4 - delay) * 2


def test_match_numbers_wrap_round_before_floats_lose_count():
    numbers = np.array([0, MAX_WHOLE_NUMBER - 1, MAX_WHOLE_NUMBER], np.float32)
    assert next_number(numbers).tolist() == [1, MAX_WHOLE_NUMBER, 1]

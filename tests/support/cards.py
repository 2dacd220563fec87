"""A game of several seats. Each sees its own card and scores for naming it; the best score wins."""

import sys
from dataclasses import replace

import numpy as np

from rinkside_envs.external import external_game
from rinkside_envs.host import serve_launcher
from rinkside_proto.table import CLIENT, Channel, End, Field, GameInfo

CARDS, ROUNDS = 4, 6


def command(seats):
    return [sys.executable, "-P", __file__, str(seats)]


class Simulation:
    def __init__(self, board):
        self.hidden, self.board, self.rng = {}, board, np.random.default_rng(0)
        self.cards, self.points = board["observations"]["card"], board["rewards"]["points"]
        self.rounds = np.zeros(len(self.cards))

    def start(self, slots):
        self.points[slots] = self.rounds[slots] = 0
        self.board["seats"]["acting"][slots] = 1
        self.deal(slots)

    def deal(self, slots):
        self.cards[slots] = self.rng.integers(CARDS, size=self.cards[slots].shape)

    def advance(self, ticks, commands):
        match, seats = self.board["match"], self.board["seats"]
        playing = (ticks > 0) & (match["end"] == End.RUNNING)
        guesses = np.where(seats["holder"] == CLIENT, commands["guess"], 0)
        self.points[playing] += (guesses == self.cards)[playing]
        self.rounds += playing
        self.deal(playing)
        over = playing & (self.rounds == ROUNDS)
        best = self.points[over] == self.points[over].max(1, keepdims=True)
        seats["result"][over] = np.where(best, best.sum(1, keepdims=True) == 1, -1)
        match["end"][over], seats["acting"][over] = End.FINISHED, 0


def game(seats):
    channels = (
        Channel(8, "observations", (Field("card"),), (seats,)),
        Channel(9, "rewards", (Field("points"),), (seats,)),
    )
    guess = Field("guess", 0, CARDS - 1, whole=True)
    info = GameInfo("cards", 1, 30, 1, seats, ("stubborn",), channels, (guess,))
    return replace(external_game(info), simulation=Simulation)


if __name__ == "__main__":
    serve_launcher(game(int(sys.argv[1])))

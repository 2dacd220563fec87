"""The sweep's decisions, with a formula in the place of training."""

import math
from random import Random
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from rinkside_rl.experiment import load_settings
from rinkside_rl.sweeps.ledger import Ledger, Mark
from rinkside_rl.sweeps.plan import read_plan
from rinkside_rl.sweeps.schedule import News, Schedule

STEPS = 1_200
LEDGER = TypeAdapter(Ledger)
LR_RANGE = "sweep.parameters.ppo.lr={low: 1e-6, high: 1, log: true}"
SEARCHES = [
    ("sweep.rounds=2",),
    ("sweep.early_stopping=true",),
    ("sweep.search=random", "sweep.early_stopping=true", "sweep.reduction=3"),
    ("sweep.search=optuna", "sweep.samples=6"),
    ("sweep.search=pbt", "sweep.samples=5", "sweep.rounds=4"),
]


def schedule_of(*overrides, copy=lambda donor, heir: None):
    plan = read_plan(load_settings(None, [f"stop.steps={STEPS}", *overrides]))
    return Schedule(plan, Ledger({}), copy)


def news(steps, score):
    return News(round(steps), mark=Mark(round(steps), score, 1, 0, 0, 0.0))


def near_a_thousandth(values):
    return -abs(math.log10(values["ppo.lr"]) + 3)


def play(schedule, score=near_a_thousandth):
    legs = []
    while leg := schedule.next_leg():
        legs.append(leg)
        schedule.record(leg, news(leg.steps, score(leg.values)))
    assert schedule.over
    return legs


def best(schedule):
    return schedule.ledger.ranking()[0]


def test_a_grid_tries_each_combination_with_each_seed_once():
    lists = "sweep.parameters={ppo.lr: [0.1, 0.001], ppo.epochs: [1, 2, 3]}"
    legs = play(schedule_of(lists, "sweep.seeds=2", "seed=7"))
    assert [(*leg.values.values(), leg.steps) for leg in legs] == [
        (lr, epochs, seed, STEPS) for lr in (0.1, 0.001) for epochs in (1, 2, 3) for seed in (7, 8)
    ]


def test_the_mean_over_seeds_ranks_and_not_the_luckiest_seed():
    scores = {(1, 1): 0.9, (1, 2): 0.1, (2, 1): 0.6, (2, 2): 0.6}
    schedule = schedule_of("sweep.parameters.ppo.epochs=[1,2]", "sweep.seeds=2")
    play(schedule, lambda values: scores[values["ppo.epochs"], values["seed"]])
    assert [(each.values["ppo.epochs"], each.score()) for each in schedule.ledger.ranking()] == [
        (2, 0.6),
        (1, 0.5),
    ]


def test_random_search_follows_the_seed_and_does_not_repeat_itself():
    def drawn(seed):
        words = ("sweep.parameters.ppo.epochs={low: 1, high: 12}", "sweep.search=random")
        legs = play(schedule_of(*words, f"seed={seed}"), lambda values: 0)
        return [leg.values["ppo.epochs"] for leg in legs]

    assert drawn(1) == drawn(1) != drawn(2)
    assert len(set(drawn(1))) == 8


def test_optuna_closes_in_where_random_search_does_not():
    def late_miss(search):
        others = "sweep.parameters.model.hidden=[[8],[8,8]]", "sweep.samples=30"
        legs = play(schedule_of(LR_RANGE, *others, f"sweep.search={search}"))
        return -median(near_a_thousandth(leg.values) for leg in legs[15:])

    assert late_miss("optuna") < late_miss("random") / 2


def test_asha_halves_the_field_after_each_round():
    schedule = schedule_of(
        "sweep.parameters.ppo.epochs=[8,7,6,5,4,3,2,1]", "sweep.early_stopping=true"
    )
    play(schedule, lambda values: values["ppo.epochs"])
    candidates = schedule.ledger.candidates
    assert [each.trials[0].steps for each in candidates] == [1_200] * 2 + [600] * 2 + [300] * 4
    assert [schedule.status(each) for each in candidates] == ["finished"] * 2 + ["stopped"] * 6


def test_asha_lets_a_latecomer_through_and_ranks_only_at_equal_steps():
    schedule = schedule_of("sweep.parameters.ppo.epochs=[2,1,3]", "sweep.early_stopping=true")
    while leg := schedule.next_leg():
        schedule.record(leg, news(leg.steps, leg.values["ppo.epochs"] - leg.steps))
    assert [each.values["ppo.epochs"] for each in schedule.ledger.ranking()] == [3, 2, 1]
    assert best(schedule).trials[0].steps == STEPS


def test_a_population_copies_the_best_into_the_worst_seed_by_seed():
    copies = []
    schedule = schedule_of(
        *(LR_RANGE, "sweep.parameters.model.hidden=[[8],[16],[32]]"),
        *("sweep.search=pbt", "sweep.samples=4", "sweep.rounds=2", "sweep.seeds=2"),
        copy=lambda *names: copies.append(names),
    )
    *first_round, straggler = iter(schedule.next_leg, None)
    for leg in first_round:
        schedule.record(leg, news(leg.steps, near_a_thousandth(leg.values)))
    assert schedule.next_leg() is None
    schedule.record(straggler, news(straggler.steps, near_a_thousandth(straggler.values)))
    donor, *middle, loser = schedule.ledger.ranking()
    kept = [each.values for each in (donor, *middle)]
    play(schedule)
    assert copies == [(a.name, b.name) for a, b in zip(donor.trials, loser.trials, strict=True)]
    assert [takeover.donor for takeover in loser.takeovers] == [donor.name]
    assert loser.values["ppo.lr"] != donor.values["ppo.lr"]
    assert loser.values["model.hidden"] == donor.values["model.hidden"]
    assert [each.values for each in (donor, *middle)] == kept


def test_a_population_climbs():
    schedule = schedule_of(LR_RANGE, "sweep.search=pbt", "sweep.rounds=20")
    scores = [near_a_thousandth(leg.values) for leg in play(schedule)]
    assert median(scores[-8:]) > median(scores[:8]) / 2


@pytest.mark.parametrize(("reached", "steps"), [(100, 400), (310, STEPS)])
def test_a_time_limit_becomes_the_steps_that_the_first_leg_fits_into_it(reached, steps):
    schedule = schedule_of(LR_RANGE, "stop.seconds=60", "sweep.early_stopping=true")
    first = schedule.next_leg()
    assert (first.steps, first.seconds, schedule.next_leg()) == (STEPS / 4, 15, None)
    schedule.record(first, news(reached, 0))
    legs = play(schedule)
    assert {(leg.steps, leg.seconds) for leg in legs} == {(steps / n, math.inf) for n in (4, 2, 1)}


@pytest.mark.parametrize("search", SEARCHES)
def test_a_sweep_that_is_killed_in_every_leg_ends_as_an_unbroken_one(search):
    whole, broken = schedule_of(LR_RANGE, *search), schedule_of(LR_RANGE, *search)
    play(whole)
    while broken.next_leg():
        saved = LEDGER.validate_json(LEDGER.dump_json(broken.ledger))
        broken = Schedule(broken.plan, saved, lambda donor, heir: None)
        leg = broken.next_leg()
        broken.record(leg, news(leg.steps, near_a_thousandth(leg.values)))
    assert broken.ledger == whole.ledger


@settings(max_examples=60)
@given(st.sampled_from(SEARCHES), st.integers(1, 3), st.integers(1, 5), st.integers())
def test_in_any_order_and_with_failures_the_best_is_trained_to_the_end(search, seeds, lanes, seed):
    schedule, random, legs = (
        schedule_of(LR_RANGE, *search, f"sweep.seeds={seeds}"),
        Random(seed),
        [],
    )
    for attempt in range(2):  # the second is a resume, which tries the failed ones again
        for trial in schedule.ledger.trials():
            trial.error = None
        while True:
            while len(legs) < lanes and (leg := schedule.next_leg()):
                legs.append(leg)
            assert len({leg.name for leg in legs}) == len(legs)
            assert schedule.over == (not legs)
            if not legs:
                break
            leg = legs.pop(random.randrange(len(legs)))
            fails = not attempt and random.random() < 0.1
            schedule.record(leg, News(error="no") if fails else news(leg.steps, random.random()))
        assert len(schedule.ledger.candidates) == schedule.plan.candidates
        if not all(each.failed for each in schedule.ledger.candidates):
            assert [mark.steps for mark in best(schedule).marks()] == [STEPS] * seeds

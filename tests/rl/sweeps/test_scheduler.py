"""The sweep's decisions, with a formula in the place of training."""

import math
from random import Random
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from rinkside_rl.config.experiment import load_settings
from rinkside_rl.sweeps.plan import read_plan
from rinkside_rl.sweeps.scheduler import Schedule, TrialReport
from rinkside_rl.sweeps.state import ExamResult, SweepState

STEPS = 1_200
STATE = TypeAdapter(SweepState)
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
    return Schedule(plan, SweepState({}), copy)


def report(steps, score):
    return TrialReport(round(steps), exam=ExamResult(1, 0, 0, 0.0, steps=round(steps), score=score))


def near_a_thousandth(values):
    return -abs(math.log10(values["ppo.lr"]) + 3)


def play(schedule, score=near_a_thousandth):
    rounds = []
    while job := schedule.next_job():
        rounds.append(job)
        schedule.record(job, report(job.steps, score(job.values)))
    assert schedule.over
    return rounds


def best(schedule):
    return schedule.state.ranking()[0]


def test_a_grid_tries_each_combination_with_each_seed_once():
    lists = "sweep.parameters={ppo.lr: [0.1, 0.001], ppo.epochs: [1, 2, 3]}"
    rounds = play(schedule_of(lists, "sweep.seeds=2", "seed=7"))
    assert [(*job.values.values(), job.steps) for job in rounds] == [
        (lr, epochs, seed, STEPS) for lr in (0.1, 0.001) for epochs in (1, 2, 3) for seed in (7, 8)
    ]


def test_the_mean_over_seeds_ranks_and_not_the_luckiest_seed():
    scores = {(1, 1): 0.9, (1, 2): 0.1, (2, 1): 0.6, (2, 2): 0.6}
    schedule = schedule_of("sweep.parameters.ppo.epochs=[1,2]", "sweep.seeds=2")
    play(schedule, lambda values: scores[values["ppo.epochs"], values["seed"]])
    assert [(each.values["ppo.epochs"], each.score()) for each in schedule.state.ranking()] == [
        (2, 0.6),
        (1, 0.5),
    ]


def test_random_search_follows_the_seed_and_does_not_repeat_itself():
    def drawn(seed):
        words = ("sweep.parameters.ppo.epochs={low: 1, high: 12}", "sweep.search=random")
        rounds = play(schedule_of(*words, f"seed={seed}"), lambda values: 0)
        return [job.values["ppo.epochs"] for job in rounds]

    assert drawn(1) == drawn(1) != drawn(2)
    assert len(set(drawn(1))) == 8


def test_optuna_closes_in_where_random_search_does_not():
    def late_miss(search):
        others = "sweep.parameters.model.hidden=[[8],[8,8]]", "sweep.samples=30"
        rounds = play(schedule_of(LR_RANGE, *others, f"sweep.search={search}"))
        return -median(near_a_thousandth(job.values) for job in rounds[15:])

    assert late_miss("optuna") < late_miss("random") / 2


def test_asha_halves_the_field_after_each_round():
    schedule = schedule_of(
        "sweep.parameters.ppo.epochs=[8,7,6,5,4,3,2,1]", "sweep.early_stopping=true"
    )
    play(schedule, lambda values: values["ppo.epochs"])
    candidates = schedule.state.candidates
    assert [each.trials[0].steps for each in candidates] == [1_200] * 2 + [600] * 2 + [300] * 4
    assert [schedule.status(each) for each in candidates] == ["finished"] * 2 + ["stopped"] * 6


def test_asha_lets_a_latecomer_through_and_ranks_only_at_equal_steps():
    schedule = schedule_of("sweep.parameters.ppo.epochs=[2,1,3]", "sweep.early_stopping=true")
    while job := schedule.next_job():
        schedule.record(job, report(job.steps, job.values["ppo.epochs"] - job.steps))
    assert [each.values["ppo.epochs"] for each in schedule.state.ranking()] == [3, 2, 1]
    assert best(schedule).trials[0].steps == STEPS


def test_a_population_copies_the_best_into_the_worst_seed_by_seed():
    copies = []
    schedule = schedule_of(
        *(LR_RANGE, "sweep.parameters.model.hidden=[[8],[16],[32]]"),
        *("sweep.search=pbt", "sweep.samples=4", "sweep.rounds=2", "sweep.seeds=2"),
        copy=lambda *names: copies.append(names),
    )
    *first_round, straggler = iter(schedule.next_job, None)
    for job in first_round:
        schedule.record(job, report(job.steps, near_a_thousandth(job.values)))
    assert schedule.next_job() is None
    schedule.record(straggler, report(straggler.steps, near_a_thousandth(straggler.values)))
    donor, *middle, loser = schedule.state.ranking()
    kept = [each.values for each in (donor, *middle)]
    play(schedule)
    assert copies == [(a.name, b.name) for a, b in zip(donor.trials, loser.trials, strict=True)]
    assert [takeover.donor for takeover in loser.takeovers] == [donor.name]
    assert loser.values["ppo.lr"] != donor.values["ppo.lr"]
    assert loser.values["model.hidden"] == donor.values["model.hidden"]
    assert [each.values for each in (donor, *middle)] == kept


def test_a_population_climbs():
    schedule = schedule_of(LR_RANGE, "sweep.search=pbt", "sweep.rounds=20")
    scores = [near_a_thousandth(job.values) for job in play(schedule)]
    assert median(scores[-8:]) > median(scores[:8]) / 2


@pytest.mark.parametrize(("reached", "steps"), [(100, 400), (310, STEPS)])
def test_a_time_limit_becomes_the_steps_that_the_first_leg_fits_into_it(reached, steps):
    schedule = schedule_of(LR_RANGE, "stop.seconds=60", "sweep.early_stopping=true")
    first = schedule.next_job()
    assert (first.steps, first.seconds, schedule.next_job()) == (STEPS / 4, 15, None)
    schedule.record(first, report(reached, 0))
    rounds = play(schedule)
    assert {(job.steps, job.seconds) for job in rounds} == {
        (steps / n, math.inf) for n in (4, 2, 1)
    }


@pytest.mark.parametrize("search", SEARCHES)
def test_a_sweep_that_is_killed_in_every_leg_ends_as_an_unbroken_one(search):
    whole, broken = schedule_of(LR_RANGE, *search), schedule_of(LR_RANGE, *search)
    play(whole)
    while broken.next_job():
        saved = STATE.validate_json(STATE.dump_json(broken.state))
        broken = Schedule(broken.plan, saved, lambda donor, heir: None)
        job = broken.next_job()
        broken.record(job, report(job.steps, near_a_thousandth(job.values)))
    assert broken.state == whole.state


@settings(max_examples=60)
@given(st.sampled_from(SEARCHES), st.integers(1, 3), st.integers(1, 5), st.integers())
def test_in_any_order_and_with_failures_the_best_is_trained_to_the_end(search, seeds, slots, seed):
    schedule, random, rounds = (
        schedule_of(LR_RANGE, *search, f"sweep.seeds={seeds}"),
        Random(seed),
        [],
    )
    for attempt in range(2):  # the second is a resume, which tries the failed ones again
        for trial in schedule.state.trials():
            trial.error = None
        while True:
            while len(rounds) < slots and (job := schedule.next_job()):
                rounds.append(job)
            assert len({job.name for job in rounds}) == len(rounds)
            assert schedule.over == (not rounds)
            if not rounds:
                break
            job = rounds.pop(random.randrange(len(rounds)))
            fails = not attempt and random.random() < 0.1
            schedule.record(
                job, TrialReport(error="no") if fails else report(job.steps, random.random())
            )
        assert len(schedule.state.candidates) == schedule.plan.candidates
        if not all(each.failed for each in schedule.state.candidates):
            assert [result.steps for result in best(schedule).exams()] == [STEPS] * seeds

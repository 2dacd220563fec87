import re
import sys

import pytest

from rinkside_envs.registry import experiment_files
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.sweeps.plan import read_plan
from rinkside_rl.sweeps.space import Choice, Range

LR = "sweep.parameters.ppo.lr=[1e-3,2e-3]"


def plan_of(*overrides, experiment=None):
    return read_plan(load_settings(experiment, overrides))


@pytest.mark.parametrize("name", [name for name in experiment_files() if name.startswith("sweep-")])
def test_the_examples_are_sound(name):
    assert plan_of(experiment=name).candidates >= 4


def test_parameters_may_be_dotted_or_nested_and_hold_any_kind_of_value(tmp_path):
    file = tmp_path / "sweep.yaml"
    file.write_text(
        """
        sweep:
          parameters:
            ppo: {lr: {low: 1e-4, high: 1e-2, log: true}, epochs: {low: 1, high: 4}}
            rewards.goal: {low: 0, high: 2}
            options.seconds: {low: 30, high: 60, points: 2}
            model.hidden: [[8], [16, 16], [8]]
            opponent: [keeper, {goap: 3, self: 1}]
            workers: 2
        """
    )
    plan = plan_of(experiment=str(file))
    assert plan.space == {
        "ppo.lr": Range(1e-4, 1e-2, log=True),
        "ppo.epochs": Range(1, 4, whole=True),
        "rewards.goal": Range(0, 2),
        "options.seconds": Range(30, 60, whole=True, points=2),
        "model.hidden": Choice(([8], [16, 16])),
        "opponent": Choice(("keeper", {"goap": 3, "self": 1})),
        "workers": Choice((2,)),
    }
    assert plan.candidates == 3 * 3 * 3 * 2 * 2 * 2


def test_a_trial_gets_its_values_and_the_exam_keeps_the_experiments():
    plan = plan_of(LR, "rewards.goal=5", "opponent=keeper")
    trial = plan.settings({"rewards.goal": 0, "opponent": "idle"})
    assert (trial.rewards["goal"], trial.opponent, trial.sweep) == (0, "idle", None)
    assert (plan.base.rewards["goal"], plan.base.opponent) == (5, "keeper")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ((), "there is nothing to sweep"),
        ((LR, "sweep.serach=grid"), "did you mean 'sweep.search'"),
        ((LR, "sweep.search=bayes"), "sweep.search is 'bayes'"),
        (("sweep.parameters.lr=[1]",), "did you mean 'ppo.lr'"),
        (("sweep.parameters.rewards.gaol=[1]",), "did you mean 'goal'"),
        (("sweep.parameters.opponent=[idle,gaop]",), "did you mean 'goap'"),
        (("sweep.parameters.ppo.lr=[1e-3,-1]",), "ppo.lr is -1"),
        (("sweep.parameters.ppo.lr=[.nan]",), "ppo.lr is nan"),
        (("sweep.parameters.ppo.lr=[]",), "ppo.lr needs a list"),
        (("sweep.parameters.ppo.lr={min: 1, max: 2}",), "is written {low: A, high: B}"),
        (("sweep.parameters.ppo.lr={low: 2, high: 1}",), "low should be below high"),
        (("sweep.parameters.ppo.lr={low: 1, high: 2, logg: true}",), "did you mean 'log'"),
        (("sweep.parameters.ppo.entropy={low: 0, high: 1, log: true}",), "a low above 0"),
        (("sweep.parameters.ppo.discount={low: 0.9, high: 1.1}",), "ppo.discount is 1.1"),
        (("sweep.parameters.ppo.epochs={low: 0, high: 3}",), "ppo.epochs is 0"),
        (("sweep.parameters.options.seconds={low: 1.5, high: 3}",), "a whole number"),
        (("sweep.parameters.stop.steps=[1,2]",), "compared at equal steps"),
        (("sweep.parameters.exam.opponent=[idle]",), "the same exam"),
        (("sweep.parameters.game=[artillery]",), "one game"),
        (("sweep.parameters.seed=[1,2]", "sweep.seeds=2"), "not both"),
        ((f"sweep.parameters.seed={list(range(1_001))}",), "over 1,000 values"),
        ((LR, "sweep.seeds=501"), "1,002 trials; the limit is 1,000"),
        ((LR, "sweep.search=random", "sweep.samples=1e12"), "the limit is 1,000"),
        ((LR, "sweep.samples=3"), "a grid tries every combination"),
        ((LR, "sweep.search=pbt", "sweep.samples=1"), "needs a population"),
        ((LR, "sweep.search=pbt", "sweep.early_stopping=true"), "remove sweep.early_stopping"),
        ((LR, "sweep.early_stopping=true", "sweep.rounds=1"), "between rounds"),
        ((LR, "exam.matches=0"), "exam.matches should be above 0"),
        ((LR, "stop.steps=null"), "set stop.steps"),
        ((LR, "hosts=127.0.0.1:9", "sweep.parallel=2"), "take turns"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(UserError, match=re.escape(message)):
        plan_of(*overrides)


def test_without_optuna_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(UserError, match=re.escape("rinkside[optuna]")):
        plan_of(LR, "sweep.search=optuna")

import dataclasses
import json

import pytest

from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.model.network import new_policy
from rinkside_rl.model.policy import Policy
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.run_folder import RunFolder, saved_settings
from rinkside_rl.sweeps.preparation import prepare
from rinkside_rl.sweeps.scheduler import TrialReport
from rinkside_rl.sweeps.trial_manager import TrialManager
from tests.support.cli import rinkside

LR = "sweep.parameters.ppo.lr=[1e-3,2e-3]"


def new(path, *overrides):
    return prepare(None, overrides or [LR], out=str(path), resume=None)


def resumed(path, *overrides):
    return prepare(None, overrides, out=None, resume=str(path))


def refusal(attempt):
    with pytest.raises(UserError) as raised, attempt():
        pass
    return str(raised.value)


def test_a_mistake_exits_with_2_and_leaves_no_folder(tmp_path):
    done = rinkside("sweep", "sweep-grid", "sweep.parameters.ppo.lrr=[1]", status=2, cwd=tmp_path)
    assert "did you mean 'ppo.lr'" in done.stderr
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an empty folder" in refusal(lambda: new(tmp_path))
    assert "not an empty folder" in refusal(lambda: new(tmp_path / "notes.txt"))
    assert "not a sweep's folder" in refusal(lambda: resumed(tmp_path))
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
    with new(tmp_path / "sweep"):
        assert "another sweep is writing" in refusal(lambda: resumed(tmp_path / "sweep"))
    assert "continue it with --resume" in refusal(lambda: new(tmp_path / "sweep"))
    assert "give nothing else" in refusal(lambda: resumed(tmp_path / "sweep", "seed=2"))


def test_a_damaged_or_newer_ledger_is_refused(tmp_path):
    with new(tmp_path):
        text = (tmp_path / "sweep.json").read_text()
    changed = [json.dumps(json.loads(text) | change) for change in ({"steps": "x"}, {"format": 2})]
    for content, message in zip(
        (text[:50], "[]", *changed), ("damaged", "damaged", "damaged", "upgrade"), strict=True
    ):
        (tmp_path / "sweep.json").write_text(content)
        assert message in refusal(lambda: resumed(tmp_path))


def test_values_that_clash_fail_their_trial_and_a_resume_tries_failures_again(tmp_path):
    lists = "sweep.parameters={ppo.horizon: [4096, 8], matches_per_worker: [2048]}"
    with new(tmp_path, lists, "stop.steps=9", "matches_per_worker=8") as prepared:
        manager = TrialManager(prepared)
        job, _ = manager.next_job()
        manager.record(job, TrialReport(error="the disk is full"))
        clash, other = (trial.error for trial in prepared.state.trials())
    assert "the limit is 1 GiB" in clash
    assert other == "the disk is full"
    with resumed(tmp_path) as prepared:
        assert TrialManager(prepared).next_job()[0] == job


def test_a_copied_trial_carries_on_from_the_donor_even_if_it_was_ahead(tmp_path):
    with new(tmp_path) as prepared:
        for name, width, steps in (("donor", 4, 100), ("heir", 8, 120)):
            settings = load_settings(None, [f"model.hidden={width}"])
            policy = new_policy(prepared.plan.game, settings.model, settings.seed)
            policy = Policy(dataclasses.replace(policy.metadata, steps=steps), policy.weights)
            with RunFolder.create(tmp_path / name, settings) as folder:
                folder.save(Checkpoint(policy), keep=3)
        prepared.folder.copy_trial("donor", "heir")
    with RunFolder(tmp_path / "heir") as heir:
        about = heir.latest().policy.metadata
    assert (about.steps, about.hidden, saved_settings(heir.path).model.hidden) == (100, (4,), (4,))

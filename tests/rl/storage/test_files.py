import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_envs.polypuck import GAME
from rinkside_proto.errors import UserError
from rinkside_rl.config.settings import Settings
from rinkside_rl.evaluation.players import game_of, load_player
from rinkside_rl.metrics.event_writer import EventWriter
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Grade
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.learner import Learner
from rinkside_rl.storage import tensor_file
from rinkside_rl.storage.checkpoint import Checkpoint, read_checkpoint
from rinkside_rl.storage.policy_file import read_policy, write_policy
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.preparation import prepare
from rinkside_rl.train.session import train
from tests.support.cli import curves
from tests.support.learning import random_policy
from tests.support.released import DATA

RELEASED = DATA / "checkpoint.safetensors"


def test_a_released_checkpoint_still_opens_whole():
    checkpoint = read_checkpoint(RELEASED)
    policy = load_player(str(RELEASED), GAME)
    assert (policy.metadata.steps, checkpoint.progress.updates) == (2_944, 3)
    assert list(checkpoint.pool) == list(checkpoint.progress.standing.pool) != []
    inputs = np.linspace(-1, 1, 96, dtype=np.float32)[None]
    assert Inference(policy).outputs({INPUTS: inputs})[:3, 0] == pytest.approx(
        [-0.0029, -0.0233, 0.0465], abs=1e-4
    )
    learner = Learner(policy, checkpoint.optimizer, "fp32")
    for name, moment in checkpoint.optimizer.items():
        np.testing.assert_array_equal(learner.optimizer.state()[name], moment)


@settings(max_examples=150)
@given(st.data())
def test_damage_anywhere_is_refused_or_harmless(tmp_path_factory, data):
    content = bytearray(RELEASED.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[at:]
    else:
        content[at] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    try:
        found = read_policy(path)
    except UserError as error:
        assert str(path) in str(error)  # noqa: PT017
    else:  # as when a space in the header's padding became a tab
        np.testing.assert_equal(found.weights, read_policy(RELEASED).weights)


def test_foreign_newer_and_unfitting_files_say_what_they_are(tmp_path, monkeypatch):
    policy = random_policy(GAME.spaces)
    safetensors.numpy.save_file({"a": np.zeros(1)}, tmp_path / "foreign")
    write_policy(tmp_path / "rules", policy.changed(rules_version=99))
    write_policy(tmp_path / "spaces", random_policy())
    with monkeypatch.context() as patch:
        patch.setattr(tensor_file, "FORMAT", 6)
        write_policy(tmp_path / "newer", policy)
    for name, said in {
        "foreign": "not one of Rinkside's",
        "rules": "rules version 99",
        "spaces": "other observations or actions",
        "newer": "has format '6'",
        "": "not the folder of a run",
    }.items():
        with pytest.raises(UserError, match=said):
            load_player(str(tmp_path / name), GAME)


def test_checkpoints_are_pruned_and_a_damaged_one_points_to_the_last_good(tmp_path):
    with RunFolder.create(tmp_path, Settings()) as folder:
        for steps in (5, 10, 200):
            folder.save(Checkpoint(random_policy().changed(steps=steps)), keep=2)
        older, newest = sorted(tmp_path.glob("checkpoints/*"))
        assert folder.latest().policy.metadata.steps == 200
        newest.write_bytes(b"")
        with pytest.raises(UserError, match=f"resume from {older.name}"):
            folder.latest()


def test_the_best_policy_gives_way_to_a_better_one_or_a_new_exam(tmp_path):
    kept = []
    with RunFolder.create(tmp_path, Settings()) as folder:
        for grade in (Grade("a", 0.5), Grade("a", 0.4), Grade("a", 0.6), Grade("b", 0.1)):
            folder.offer_best(random_policy().changed(grade=grade))
            kept.append(folder.best().metadata.grade.score)
    assert kept == [0.5, 0.5, 0.6, 0.1]
    [set_aside] = tmp_path.glob("best-*.safetensors")
    assert read_policy(set_aside).metadata.grade == Grade("a", 0.6)
    with RunFolder(tmp_path) as folder:
        folder.offer_best(random_policy().changed(grade=Grade("b", 0.2), steps=1))
        folder.offer_best(random_policy().changed(grade=Grade("a", 0.3), steps=2))
        assert folder.best().metadata.grade == Grade("a", 0.6)


def test_a_checkpoint_plays_under_its_runs_settings(tmp_path, monkeypatch):
    with RunFolder.create(tmp_path, Settings(options={"goals_to_win": 7})) as folder:
        folder.save(Checkpoint(random_policy(GAME.spaces)), keep=1)
    [saved] = tmp_path.glob("checkpoints/*")
    monkeypatch.chdir(saved.parent)
    for name in (str(saved), saved.name):
        assert game_of([name], None)[0].options == {"goals_to_win": 7}


def test_a_run_that_fails_at_once_shows_its_log_and_a_resumed_one_keeps_its_files(
    tmp_path, monkeypatch
):
    def broken_backend(_, log):
        log.write_text("the raylet's last words")
        raise RuntimeError("no Ray")

    for taking in ("signal", "set_wakeup_fd"):  # they stay pytest's
        monkeypatch.setattr(f"signal.{taking}", lambda *_: None)
    new, old = tmp_path / "new", tmp_path / "old"
    with (
        prepare(None, [], out=str(new), resume=None) as prepared,
        pytest.raises(RuntimeError, match="last words"),
    ):
        train(prepared, broken_backend, as_json=True)
    assert not (new / "settings.yaml").exists()
    RunFolder.create(old, Settings()).close()
    with prepare(None, [], out=None, resume=str(old)) as prepared, pytest.raises(RuntimeError):
        train(prepared, broken_backend, as_json=True)
    assert (old / "settings.yaml").exists()


def test_a_folder_has_one_writer_and_is_never_overwritten(tmp_path):
    def refused(said, *overrides, out=None, resume=None):
        with pytest.raises(UserError, match=said), prepare(None, overrides, out=out, resume=resume):
            pass

    run = str(tmp_path / "run")
    with prepare(None, [], out=run, resume=None) as prepared:
        prepared.folder.save(Checkpoint(random_policy(GAME.spaces)), keep=1)
        refused("another run is writing", resume=run)
    before = (tmp_path / "run" / "settings.yaml").read_text()
    refused("already holds a run", out=run)
    refused("not an empty folder", out=str(tmp_path))
    refused("model.hidden cannot change", "model.hidden=8", resume=run)
    refused("not a run folder", resume=str(tmp_path))
    refused("stop names no limit", "stop={}", resume=run)
    with prepare(None, ["learner.device=cuda", "model.hidden=[16, 16]"], out=None, resume=run):
        pass  # and Ray then finds no GPU
    assert (tmp_path / "run" / "settings.yaml").read_text() == before
    (tmp_path / "run" / "settings.yaml").write_text("")
    refused("settings.yaml is empty or damaged", resume=run)


def test_a_full_disk_names_the_file_and_leaves_the_old_one(tmp_path):
    write_policy(tmp_path / "policy", random_policy())
    (tmp_path / ".policy.partial").symlink_to("/dev/full")
    with pytest.raises(OSError, match=f"No space left on device: '{tmp_path}/policy'"):
        write_policy(tmp_path / "policy", random_policy(seed=1))
    np.testing.assert_equal(read_policy(tmp_path / "policy").weights, random_policy().weights)
    assert [file.name for file in tmp_path.iterdir()] == ["policy"]


def test_event_files_stay_small_and_read_as_one(tmp_path):
    charts = EventWriter(tmp_path, 0)
    for step in range(1, 300):
        charts.scalars({"x" * 5_000: step}, step)
    assert max(file.stat().st_size for file in tmp_path.iterdir()) < 600_000
    assert curves(tmp_path) == {"x" * 5_000: [(step, step) for step in range(1, 300)]}

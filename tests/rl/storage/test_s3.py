"""Runs that are kept in S3, here moto's. Each working folder stands for another machine."""

import contextlib
import random
import signal
import threading
import uuid
from pathlib import Path

import pytest

from rinkside_proto.errors import UserError
from rinkside_rl.storage import s3_lease as lease
from rinkside_rl.storage import s3_mirror as mirror
from rinkside_rl.storage.location import fetched, kept_at
from rinkside_rl.storage.s3_bucket import Bucket
from tests.support.cli import curves, rinkside, rinkside_json, wait_for

SMALL = ("matches_per_worker=16", "ppo.horizon=16", "ppo.batch=256", "exam.matches=0", "workers=1")


@pytest.fixture
def bucket(aws):
    name = uuid.uuid4().hex
    aws.client("s3").create_bucket(Bucket=name)
    return Bucket(f"s3://{name}/team/my run")


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(mirror, "SYNC_SECONDS", 0.05)
    monkeypatch.setattr(lease, "POLL_SECONDS", 0.05)


@contextlib.contextmanager
def mirrored(*arguments, **options):
    with mirror.mirrored(*arguments, **options) as opened:
        yield opened.path


def machine(name):
    Path(name).mkdir(exist_ok=True)
    return Path(name).absolute()


def contents(bucket):
    files = [file for file in bucket.files() if file != lease.LEASE]
    return {file: bucket.client.get_object(**bucket.at(file))["Body"].read() for file in files}


def abandon(bucket, path):
    """Leave what a killed run leaves: a file that was sent, one that was not, and its lease."""
    path.mkdir(parents=True)
    dying = mirror.Mirror(bucket, path)
    dying.open(resume=False)
    path.mkdir(exist_ok=True)
    (path / "sent").write_text("old")
    dying.sync()
    (path / "sent").write_text("newer")
    (path / "unsent").write_text("newest")


@pytest.mark.slow
def test_a_run_resumes_and_evaluates_on_other_machines(bucket):
    url = bucket.url
    first = rinkside_json("train", *SMALL, "stop.steps=1000", "--out", url, cwd=machine("a"))
    assert first["policy"] == f"{url}/policy.safetensors"
    assert "--resume" in rinkside("train", "--out", url, status=2, cwd=machine("b")).stderr

    more = f"stop.steps={first['steps'] + 1}"
    changes = (more, "checkpoint.keep=1")
    second = rinkside_json("train", "--resume", url, *changes, cwd=machine("b"))
    assert first["steps"] < second["steps"] < 2 * first["steps"]
    saved = [file for file in bucket.files() if file.startswith("checkpoints/")]
    assert saved == [f"checkpoints/step-{second['steps']:013d}.safetensors"]
    charted = curves(Path("b/runs/s3") / bucket.local_name)["ppo/entropy"]
    assert {first["steps"], second["steps"]} <= {steps for steps, _ in charted}

    players = (url, "--against", second["policy"])
    outcome = rinkside_json("eval", *players, "--matches", 4, cwd=machine("c"))
    assert outcome["wins"] + outcome["draws"] + outcome["losses"] == 4
    rinkside("export", url, "--godot", "bot.tres", cwd=machine("d"))
    assert Path("d/bot.tres").stat().st_size


def test_s3_follows_any_changes_to_the_folder(bucket, quick):
    rng, expected = random.Random(1), {}
    with kept_at(bucket.url, resume=False) as path:
        (path / "deep").mkdir(parents=True)
        (path / ".half.partial").touch()
        for turn in range(40):
            name = rng.choice(["a", "b é", "deep/c", "deep/d"])
            if name in expected and rng.random() < 0.4:
                (path / name).unlink()
                del expected[name]
            else:
                expected[name] = rng.randbytes(turn)
                (path / name).write_bytes(expected[name])
            if turn % 10 == 0:
                wait_for(lambda: list(bucket.files()) == sorted([lease.LEASE, *expected]))
    assert contents(bucket) == expected
    assert lease.LEASE not in bucket.files()


@pytest.mark.parametrize("second", ["here", "elsewhere"])
def test_a_second_writer_is_refused(bucket, quick, second):
    here, there = machine("here"), machine(second)
    with mirrored(bucket, here / "run", resume=False) as path:
        path.mkdir()
        (path / "settings.yaml").write_text("first")
        wait_for(lambda: contents(bucket))
        with (
            pytest.raises(UserError, match="another run is writing"),
            mirrored(bucket, there / "run", resume=True),
        ):
            pass
    assert contents(bucket) == {"settings.yaml": b"first"}


def test_only_one_of_two_that_saw_no_lease_gets_it(bucket):
    first, second = lease.Lease(bucket), lease.Lease(bucket)
    first.renew()
    with pytest.raises(lease.LeaseLostError):
        second.renew()
    first.renew()


def test_a_dead_runs_lease_expires_and_its_machine_then_defers_to_s3(bucket, monkeypatch):
    monkeypatch.setattr(mirror, "SYNC_SECONDS", 1e6)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1)
    abandon(bucket, Path("a/run"))
    with mirrored(bucket, Path("b/run"), resume=True) as path:
        assert (path / "sent").read_text() == "old"
        (path / "sent").write_text("carried on")
    with mirrored(bucket, Path("a/run"), resume=True) as path:
        assert {file.name: file.read_text() for file in path.iterdir()} == {"sent": "carried on"}
    [aside] = Path("a").glob("run-unsent-*")
    assert (aside / "unsent").read_text() == "newest"


@pytest.mark.parametrize("lease_is_gone", [False, True])
def test_a_killed_run_resumes_on_its_own_machine_at_once_with_what_was_unsent(
    bucket, monkeypatch, lease_is_gone
):
    monkeypatch.setattr(mirror, "SYNC_SECONDS", 1e6)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1e6)
    abandon(bucket, Path("a/run"))
    if lease_is_gone:
        bucket.delete(lease.LEASE)
    with mirrored(bucket, Path("a/run"), resume=True):
        pass
    assert contents(bucket) == {"sent": b"newer", "unsent": b"newest"}


def test_a_scan_that_misses_a_rotating_checkpoint_leaves_the_last_one(bucket, monkeypatch):
    monkeypatch.setattr(mirror, "SYNC_SECONDS", 1e6)
    running = mirror.Mirror(bucket, path := machine("a") / "run")
    running.open(resume=False)
    (path / "checkpoints").mkdir(parents=True)
    (path / "checkpoints/step-1").touch()
    running.sync()
    (path / "checkpoints/step-1").unlink()
    running.sync()
    assert list(contents(bucket)) == ["checkpoints/step-1"]
    (path / "checkpoints/step-2").touch()
    running.sync()
    assert list(contents(bucket)) == ["checkpoints/step-2"]


def test_the_lease_is_renewed_during_a_long_upload(bucket, quick, monkeypatch):
    upload, beats, done = Bucket.upload, set(), threading.Event()

    def beat():
        beats.add(bucket.client.head_object(**bucket.at(lease.LEASE))["ETag"])
        return len(beats)

    def slow_upload(*arguments):
        with contextlib.suppress(AssertionError):
            wait_for(lambda: beat() > 2, seconds=20)
        done.set()
        return upload(*arguments)

    monkeypatch.setattr(Bucket, "upload", slow_upload)
    with kept_at(bucket.url, resume=False) as path:
        path.mkdir()
        (path / "large").touch()
        done.wait()
        assert len(beats) > 2


def test_a_run_that_lost_its_lease_is_stopped_and_writes_no_more(bucket, quick):
    stopped = threading.Event()
    with contextlib.ExitStack() as stack:
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: stopped.set())
        )
        run = contextlib.ExitStack()
        path = run.enter_context(kept_at(bucket.url, resume=False))
        bucket.upload(lease.LEASE, b'{"owner": "a successor"}')
        wait_for(stopped.is_set)
        path.mkdir()
        (path / "late").touch()
        with pytest.raises(UserError, match="so this one stopped"):
            run.close()
    assert list(bucket.files()) == [lease.LEASE]


def test_a_failed_last_upload_says_where_the_run_is(bucket, monkeypatch):
    monkeypatch.setattr(mirror, "SYNC_SECONDS", 1e6)
    run = contextlib.ExitStack()
    path = run.enter_context(kept_at(bucket.url, resume=False))
    bucket.delete(lease.LEASE)
    bucket.client.delete_bucket(Bucket=bucket.name)
    with pytest.raises(OSError, match="NoSuchBucket") as raised:
        run.close()
    assert f"whole in {path}" in str(raised.value)


def test_a_key_cannot_lead_out_of_the_mirror(bucket):
    for file in ("settings.yaml", "../../escaped", "/rooted"):
        bucket.upload(file, b"")
    with kept_at(bucket.url, resume=True) as path:
        assert [file.name for file in path.rglob("*")] == ["settings.yaml"]
    assert not list(Path().rglob("escaped"))


@pytest.mark.parametrize(
    ("name", "resume", "message"),
    [
        ("s3://no-such-bucket/run", False, "NoSuchBucket"),
        ("s3://{}", False, "should be s3://BUCKET/FOLDER"),
        ("s3://{}/../run", False, "should be s3://BUCKET/FOLDER"),
        ("s3://not a bucket/run", False, "Invalid bucket name"),
        ("s3://{}/team", True, "holds no run"),
        ("s3://{}/team", False, "is not empty"),
        ("gs://{}/run", False, "neither a folder nor s3://"),
    ],
)
def test_a_wrong_place_is_named_and_nothing_is_written(bucket, name, resume, message):
    bucket.upload("settings.yaml", b"")
    with pytest.raises(UserError, match=message), kept_at(name.format(bucket.name), resume=resume):
        pass
    assert not list(Path().iterdir())


def test_a_missing_player_is_named(bucket):
    with pytest.raises(UserError, match="my run is no policy file"):
        fetched(bucket.url)

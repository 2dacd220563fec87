"""One cluster, from `ray up` to `ray down`. The tests are its story, and run in this order."""

import json
import re
import secrets
import sys

import pytest

from rinkside_rl.storage.policy_file import read_policy
from tests.cluster.hosts import FILE, GPU, HEAD, LAPTOP, WORKER, sandbox
from tests.support.cli import curves, wait_for

pytestmark = [pytest.mark.root, pytest.mark.timeout(1_200)]

PATIENCE = 600
STEPS = 120_000
EXPERIMENT = f"""
command: [python, -P, my_game.py]
task: my_task.py:Dawdling
learner: {{resources: {{learner: 1}}}}
stop: {{steps: {STEPS}}}
matches_per_worker: 64
model: {{hidden: [16]}}
ppo: {{horizon: 4, batch: 256, epochs: 1}}
exam: {{matches: 0}}
game: polypuck
"""
GAME = """
import pathlib, runpy, sys
(pathlib.Path.home() / "my-game-ran").touch()
sys.argv[1:] = ["polypuck"]
runpy.run_module("rinkside_envs.host", run_name="__main__")
"""
# It keeps the run going, on little CPU time, until the test lets it finish.
TASK = """
import pathlib, time

class Dawdling:
    def __init__(self, game):
        from rinkside_rl import EDITED_AFTER_RAY_UP
        self.task = game.task()

    def observe(self, *arguments):
        self.task.observe(*arguments)

    def tally(self, *arguments):
        self.task.tally(*arguments)

    def command(self, *arguments):
        if not (pathlib.Path.home() / "hurry").exists():
            time.sleep(0.25)
        self.task.command(*arguments)
"""
QUICK = "stop.steps=4000 matches_per_worker=16 ppo.horizon=16 ppo.batch=256 options.seconds=3"


@pytest.fixture(scope="module")
def hosts():
    with sandbox() as hosts:
        for host in ("laptop", "head"):  # the other two come while a run is under way
            hosts.boot(host)
        hosts.laptop(f"ray up --yes {FILE}")
        hosts.in_background("laptop", f"cd checkout; ray exec {FILE} -p 6006 -p 8265 'sleep inf'")
        yield hosts


def fetch(hosts, address):
    """A page as the laptop gets it, or nothing."""
    script = f"import urllib.request as r; print(r.urlopen({address!r}).read().decode())"
    page = hosts.laptop(f'python -S -c "{script}" 2> /dev/null', status=None)
    return page.strip()


def job_log(hosts):
    logs = (hosts.state / "head/tmp/ray").glob("session_2*/logs/job-driver-long.log")
    return "".join(log.read_text() for log in logs)


def progress(hosts):
    """(steps, workers at work) at each of the long run's reports."""
    assert not re.search("Traceback|rinkside: ", job_log(hosts)), job_log(hosts)
    return curves(hosts.home("head") / "runs/long").get("speed/workers", [])


def trains_on(hosts, workers):
    """Wait for an update between two later reports, which both count this many workers."""
    known = len(progress(hosts))
    wait_for(lambda: len({s for s, n in progress(hosts)[known:] if n == workers}) > 1, PATIENCE)


def last_placement(hosts):
    return re.findall("Learner: .*", job_log(hosts))[-1]


def json_in(output):
    return json.loads(re.findall(r"^\{.*\}", output, re.MULTILINE)[-1])


def test_a_job_starts_on_the_nodes_that_are_up_with_the_laptops_current_files(hosts):
    (hosts.checkout / "long.yaml").write_text(EXPERIMENT)
    (hosts.checkout / "my_game.py").write_text(GAME)
    (hosts.checkout / "my_task.py").write_text(TASK)
    with (hosts.checkout / "rl/rinkside_rl/__init__.py").open("a") as file:
        file.write("EDITED_AFTER_RAY_UP = True\n")
    wait_for(lambda: fetch(hosts, "http://localhost:8265/"))
    hosts.laptop(
        "ray job submit --address http://localhost:8265 --submission-id long --no-wait "
        "--working-dir . -- rinkside train long.yaml --out runs/long --json"
    )
    wait_for(lambda: progress(hosts) or "Learner: waiting" in job_log(hosts), PATIENCE)
    assert f"Not in the cluster yet: {GPU}, {WORKER}." in job_log(hosts)
    hosts.boot("gpu")
    trains_on(hosts, workers=1)
    assert last_placement(hosts).endswith(f"on {GPU}. Workers: 1 on {HEAD}.")


def test_tensorboard_shows_the_curves_through_the_port_forward_only(hosts):
    page = "6006/data/plugin/scalars/scalars?run=long&tag=ppo/entropy"
    points = json.loads(wait_for(lambda: fetch(hosts, f"http://localhost:{page}")))
    assert points[-1][1] > 0  # steps
    assert points[-1][2] > 0
    assert not fetch(hosts, f"http://{HEAD}:{page}")
    assert not fetch(hosts, f"http://{HEAD}:8265/")


def test_a_new_node_joins_the_run_after_the_laptop_has_closed(hosts):
    hosts.kill("laptop")
    hosts.boot("worker")
    trains_on(hosts, workers=2)
    hosts.boot("laptop")
    assert last_placement(hosts).endswith(f"on {GPU}. Workers: 1 on {HEAD}, 1 on {WORKER}.")
    ran = {
        host for host in ("head", "gpu", "worker") if (hosts.home(host) / "my-game-ran").exists()
    }
    assert ran == {"head", "worker"}


def test_updates_go_on_before_ray_notices_a_dead_worker_host_and_it_returns(hosts):
    hosts.kill("worker")
    known = len(progress(hosts))
    trains_on(hosts, workers=1)
    unnoticed = {steps for steps, workers in progress(hosts)[known:] if workers == 2}
    assert len(unnoticed) > 1
    hosts.boot("worker")
    trains_on(hosts, workers=2)


def test_the_run_resumes_and_finishes_after_the_learners_host_dies(hosts):
    hosts.kill("gpu")
    wait_for(lambda: "waiting for a node with 1 learner" in last_placement(hosts), PATIENCE)
    hosts.boot("gpu")
    for host in ("head", "worker"):
        (hosts.home(host) / "hurry").touch()
    wait_for(lambda: progress(hosts) and '"steps"' in job_log(hosts), PATIENCE)
    summary = json_in(job_log(hosts))
    assert summary["steps"] >= STEPS
    assert summary["placement"] == {"learner": GPU, "workers": {HEAD: 1, WORKER: 1}}
    assert "marked dead" not in job_log(hosts)  # Ray prints that where --json puts its result
    steps = [steps for steps, _ in progress(hosts)]
    assert steps == sorted(steps)  # it never went back


def test_an_impossible_request_fails_with_the_numbers(hosts):
    output = hosts.exec("rinkside train workers=5", status=1)
    assert "5 workers need 5 cores, but the cluster has 4 (3 nodes up)" in output


def test_a_hosts_token_reaches_the_worker_and_no_log_or_argument(hosts):
    token = secrets.token_hex()
    (hosts.home("laptop") / "token").write_text(token)
    hosts.laptop(f"ray rsync-up {FILE} ~/token '~/token'")
    with_token = "RINKSIDE_TOKEN=$(cat ~/token) rinkside"
    serve = f"{with_token} host polypuck --bind {LAPTOP} --port 7777 --matches 16"
    hosts.in_background("laptop", f"timeout {PATIENCE} env {serve}")
    train = f"{with_token} train hosts={LAPTOP}:7777 {QUICK} exam.matches=0"
    summary = json_in(hosts.exec(f"{train} --out runs/attached --json"))
    assert summary["steps"] >= 4_000
    assert summary["placement"]["learner"] == HEAD
    assert summary["placement"]["workers"].keys() <= {GPU, WORKER}
    for host in ("head", "gpu", "worker"):
        assert not hosts.on(host, f"grep -rlsD skip {token} /tmp ~/runs", status=None)


def test_a_sweep_completes(hosts):
    """It starts from a Python that only the head has, and plays a policy that only the head has."""
    sweep = "sweep: {search: grid, parallel: 2, parameters: {ppo.lr: [1e-3, 2e-3]}}"
    (hosts.checkout / "sweep.yaml").write_text(sweep)
    hosts.laptop(f"ray rsync-up {FILE}")
    (hosts.home("head") / "only-here").symlink_to(sys.prefix)
    changes = f"{QUICK} opponent=runs/attached exam.matches=4 learner.resources.learner=1"
    command = f"only-here/bin/python -m rinkside_rl sweep rinkside/sweep.yaml {changes}"
    summary = json_in(hosts.exec(f"{command} --out runs/sweep --json"))
    assert [trial["status"] for trial in summary["trials"]] == ["finished", "finished"]
    assert min(trial["steps"] for trial in summary["trials"]) >= 4_000


def test_results_come_home_and_ray_down_stops_the_head(hosts):
    hosts.laptop(f"ray rsync-down {FILE} '~/runs/' runs/")
    assert curves(hosts.checkout / "runs/long") == curves(hosts.home("head") / "runs/long")
    assert read_policy(hosts.checkout / "runs/long/policy.safetensors").metadata.steps >= STEPS
    assert len(list(hosts.checkout.glob("runs/sweep/*/policy.safetensors"))) == 2
    hosts.laptop(f"ray down --yes {FILE}")
    running = re.compile("gcs_server|raylet|tensorboard")
    wait_for(lambda: not running.search(hosts.on("head", "ps -e -o comm")))

"""A laptop and three hosts with no shared home or /tmp, and the commands of docs/cluster.md."""

import contextlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
SCRIPT = Path(__file__).with_name("hosts.sh")
LAPTOP, HEAD, GPU, WORKER = "10.77.0.2", "10.77.0.10", "10.77.0.11", "10.77.0.12"
# CPU torch cannot use a GPU, so a custom resource marks the learner's host.
RESOURCES = {"head": {"CPU": 1}, "gpu": {"CPU": 2, "learner": 1}, "worker": {"CPU": 1}}
FILE = "cluster/own-machines.yaml"


class Hosts:
    def __init__(self, state):
        self.state = Path(state)
        self.checkout = self.home("laptop") / "checkout"

    def home(self, host):
        return self.state / host / "home" / "node"

    def boot(self, host):
        subprocess.run([SCRIPT, self.state, "boot", host], check=True)

    def kill(self, host):
        subprocess.run([SCRIPT, self.state, "kill", host], check=True)

    def on(self, host, command, status=0):
        """Its output. A `status` of None stands for any."""
        done = subprocess.run(
            [SCRIPT, self.state, "on", host, command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert status in (None, done.returncode), done.stdout
        return done.stdout

    def laptop(self, command, status=0):
        return self.on("laptop", f"cd checkout && {command}", status)

    def in_background(self, host, command):
        self.on(host, f"setsid --fork bash -c {shlex.quote(command)} >> ~/background.log 2>&1")

    def exec(self, command, status=0):
        return self.laptop(f"ray exec {FILE} {shlex.quote(command)}", status)

    def furnish(self):
        """Put a checkout on the laptop, with the shipped cluster file filled in."""
        self.checkout.mkdir()
        for folder in ("cluster", "envs", "proto", "rl"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / folder, self.checkout / folder, ignore=ignore)
        shutil.copy(ROOT / ".gitignore", self.checkout)
        yaml = YAML()
        config = yaml.load(self.checkout / FILE)
        config["provider"].update(head_ip=HEAD, worker_ips=[GPU, WORKER])
        config["auth"]["ssh_user"] = "root"
        config["setup_commands"] = []  # no package index is in reach, and the hosts have the venv
        yaml.dump(config, self.checkout / FILE)
        for host, resources in RESOURCES.items():
            with (self.home(host) / ".bashrc").open("a") as file:
                print(f"export RAY_OVERRIDE_RESOURCES='{json.dumps(resources)}'", file=file)


@contextlib.contextmanager
def sandbox():
    """No host is booted yet. Everything in it ends with the block, or with this process."""
    with tempfile.TemporaryDirectory(prefix="rinkside-hosts-", dir="/var/tmp") as state:
        serve = [SCRIPT, state, "serve", sys.prefix, sys.base_prefix, ROOT]
        with subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline(), "needs root, iproute2, openssh-server and rsync"
            hosts = Hosts(state)
            hosts.furnish()
            yield hosts

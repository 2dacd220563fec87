"""The two files for `ray up`. Ray's launcher reads them here, but starts nothing."""

import json
import os
import subprocess
import sys

from ruamel.yaml import YAML

from rinkside_rl.config.run_config import Resources
from rinkside_rl.config.settings import Settings
from rinkside_rl.distributed.nodes import Node, with_autoscaler
from rinkside_rl.distributed.placement import place
from tests.cluster.hosts import FILE, ROOT

# Checks the schema, then makes the key pair and the security group, and launches each node type.
BOOTSTRAP = """
import json, sys, yaml
from ray.autoscaler.sdk import bootstrap_config
from ray.autoscaler._private.providers import _get_node_provider

config = bootstrap_config(yaml.safe_load(open(sys.argv[1])), no_config_cache=True)
provider = _get_node_provider(config["provider"], config["cluster_name"])
for kind in config["available_node_types"].values():
    provider.create_node(kind["node_config"] | {"ImageId": sys.argv[2]}, {}, 1)
print(json.dumps(config))
"""


def test_both_files_set_a_node_up_in_the_same_way():
    aws, own = (YAML(typ="safe").load(ROOT / name) for name in ("cluster.yaml", FILE))
    assert {key for key in own if own[key] != aws[key]} == {"provider", "auth"}
    assert own["setup_commands"]


def test_cluster_yaml_bootstraps_with_only_ssh_open_and_a_run_counts_its_spot_workers(
    aws, tmp_path
):
    iam, ec2 = aws.client("iam"), aws.client("ec2")
    role = "ray-autoscaler-v1"  # if Ray has to make it, it sleeps for 30 s
    iam.create_role(RoleName=role, AssumeRolePolicyDocument="{}")
    iam.create_instance_profile(InstanceProfileName=role)
    iam.add_role_to_instance_profile(InstanceProfileName=role, RoleName=role)
    image = ec2.describe_images()["Images"][0]["ImageId"]
    done = subprocess.run(
        [sys.executable, "-c", BOOTSTRAP, ROOT / "cluster.yaml", image],
        env=os.environ | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    config = json.loads(done.stdout.splitlines()[-1])

    assert config["head_setup_commands"] == config["worker_setup_commands"]
    machines = [r["Instances"][0] for r in ec2.describe_instances()["Reservations"]]
    assert [machine.get("InstanceLifecycle") for machine in machines] == [None, "spot"]
    [name] = {group["GroupId"] for machine in machines for group in machine["SecurityGroups"]}
    [group] = ec2.describe_security_groups(GroupIds=[name])["SecurityGroups"]
    from_outside = [rule for rule in group["IpPermissions"] if rule["IpRanges"]]
    assert [(rule["FromPort"], rule["ToPort"]) for rule in from_outside] == [(22, 22)]

    head = Node("10.0.0.1", config["available_node_types"]["gpu_head"]["resources"])
    placement = place(Resources.of(Settings()), cluster=with_autoscaler([head], config))
    assert placement.learner_needs == {"GPU": 1}
    assert not placement.learner_is_remote
    assert (placement.workers, placement.beside_learner) == (2 + 2 * 8, 2)

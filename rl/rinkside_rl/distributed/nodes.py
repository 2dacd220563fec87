"""The machines that a run can use: those that Ray has, and those that its autoscaler may add."""

import json
import os
import socket
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
import torch

from rinkside_rl.distributed.ray_session import BOOTSTRAP, is_private

CPU, GPU, MEMORY = "CPU", "GPU", "memory"


@dataclass(frozen=True)
class Node:
    address: str  # empty if the autoscaler has yet to start it
    resources: Mapping[str, float]

    @property
    def cores(self) -> int:
        return int(self.resources.get(CPU, 0))

    @property
    def gpus(self) -> int:
        return int(self.resources.get(GPU, 0))

    def has(self, needs: Mapping[str, float]) -> bool:
        return all(self.resources.get(name, 0) >= amount for name, amount in needs.items())


@dataclass(frozen=True)
class Cluster:
    nodes: tuple[Node, ...]  # this process's first, then those that are up, then the rest
    absent: tuple[str, ...] = ()  # owned machines that have not joined, so their size is unknown
    laptop: bool = False  # a Ray of our own, which no other job shares

    @property
    def here(self) -> Node:
        return self.nodes[0]


def survey() -> Cluster:
    this = ray.get_runtime_context().get_node_id()
    alive = [node for node in ray.nodes() if node["Alive"]]
    alive.sort(key=lambda node: (node["NodeID"] != this, node["NodeManagerAddress"]))
    here, *others = (Node(node["NodeManagerAddress"], node["Resources"]) for node in alive)
    usable = {**here.resources, GPU: float(torch.cuda.is_available())}  # a learner here takes one
    if not is_private():
        return with_autoscaler([Node(here.address, usable), *others], _autoscaler_config())
    usable[MEMORY] = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if hasattr(os, "sched_getaffinity"):  # Ray counts the cores that `taskset` has taken away
        usable[CPU] = min(here.cores, len(os.sched_getaffinity(0)))
    return Cluster((Node(here.address, usable),), laptop=True)


def with_autoscaler(up: Sequence[Node], config: Mapping[str, Any]) -> Cluster:
    """The nodes that are up, the head first, and what the file given to `ray up` adds to them."""
    joined = {node.address for node in up}
    owned = config.get("provider", {}).get("worker_ips", [])
    if owned:
        absent = tuple(name for name in owned if _address_of(name) not in joined)
        return Cluster(tuple(up), absent if len(up) <= config["max_workers"] else ())
    running = Counter((node.cores, node.gpus) for node in up[1:])
    to_come: list[Node] = []
    for kind in config.get("available_node_types", {}).values():
        node = Node("", kind.get("resources", {}))
        started = min(running[node.cores, node.gpus], kind["max_workers"])
        running[node.cores, node.gpus] -= started
        to_come += [node] * (kind["max_workers"] - started)
    to_come.sort(key=lambda node: (-node.gpus, -node.cores))
    room = max(config.get("max_workers", 0) - len(up[1:]), 0)
    return Cluster((*up, *to_come[:room]))


def _autoscaler_config() -> Mapping[str, Any]:
    """`ray up` leaves it on the head, as JSON, with each instance type's resources filled in."""
    try:
        config: Mapping[str, Any] = json.loads((Path.home() / BOOTSTRAP).read_text())
    except FileNotFoundError:
        return {}
    return config


def _address_of(name: str) -> str:
    try:
        return socket.gethostbyname(name)
    except OSError:
        return name

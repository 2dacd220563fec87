import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rinkside_proto.errors import UserError
from rinkside_rl.config.run_config import Resources
from rinkside_rl.config.settings import Settings
from rinkside_rl.distributed.nodes import Cluster, Node, with_autoscaler
from rinkside_rl.distributed.placement import GIB, place, runs_at_once, workers_that_fit


def laptop(cores, gpus=0, memory=64):
    node = Node("127.0.0.1", {"CPU": cores, "GPU": gpus, "memory": memory * GIB})
    return Cluster((node,), laptop=True)


def up(*sizes):
    """Nodes 10.0.0.0, 10.0.0.1 and so on, each given by its cores or its resources."""
    resources = [size if isinstance(size, dict) else {"CPU": size} for size in sizes]
    return tuple(Node(f"10.0.0.{n}", each) for n, each in enumerate(resources))


def autoscaled(nodes, most=3, **kinds):
    types = {name: {"resources": r, "max_workers": n} for name, (r, n) in kinds.items()}
    return with_autoscaler(nodes, {"max_workers": most, "available_node_types": types})


def placed(cluster, runs=1, **settings):
    return place(Resources.of(Settings(**settings)), runs, cluster)


GPU_NODE = {"CPU": 4, "GPU": 1}


@pytest.mark.parametrize(
    ("machine", "workers", "threads", "trials"),
    [
        (laptop(1), 1, 1, 1),
        (laptop(2), 1, 1, 1),
        (laptop(8), 2, 6, 2),
        (laptop(16), 5, 8, 5),
        (laptop(16, gpus=1), 14, 1, 4),
        (laptop(16, gpus=1, memory=8), 8, 1, 2),
    ],
)
def test_auto_fits_a_laptop(machine, workers, threads, trials):
    placement = placed(machine)
    assert (placement.workers, placement.learner_threads) == (workers, threads)
    assert not placement.learner_is_remote
    assert runs_at_once(Resources.of(Settings()), machine) == trials


def test_a_laptop_takes_more_workers_than_cores():
    placement = placed(laptop(2), workers=8)
    assert (placement.workers, placement.worker_needs) == (8, {})


def test_the_learner_goes_to_a_gpu_off_the_head_and_keeps_that_node():
    placement = placed(Cluster(up(2, 8, GPU_NODE)))
    assert placement.learner_is_remote
    assert (placement.learner_node, placement.learner_needs) == ("10.0.0.2", {"GPU": 1})
    assert (placement.workers, placement.kept_cores) == (10, 4)


def test_device_cpu_leaves_the_gpu_alone():
    placement = placed(Cluster(up(2, GPU_NODE)), learner={"device": "cpu"})
    assert (placement.learner_node, placement.learner_needs) == ("10.0.0.0", {})


def test_auto_counts_what_the_autoscaler_may_add_once():
    alone = placed(autoscaled(up(GPU_NODE), spot=({"CPU": 8}, 3)))
    assert (alone.workers, alone.beside_learner, alone.kept_cores) == (26, 2, 2)
    joined = autoscaled(up(GPU_NODE, 8), spot=({"CPU": 8}, 3))
    assert (placed(joined).workers, placed(joined).beside_learner) == (24, 0)
    assert workers_that_fit(alone, "10.0.0.0", joined) == alone.workers


def test_the_autoscalers_overall_limit_holds_and_a_gpu_node_may_be_yet_to_come():
    cluster = autoscaled(up(2), most=2, spot=({"CPU": 8}, 5), gpu=(GPU_NODE, 1))
    placement = placed(cluster)
    assert (placement.learner_is_remote, placement.learner_node) == (True, "")
    assert placement.workers == 2 + 8


def test_workers_join_the_learner_only_for_what_the_others_cannot_hold():
    cluster = Cluster(up(GPU_NODE, 8))
    assert placed(cluster, workers=8).beside_learner == 0
    assert placed(cluster, workers=11).beside_learner == 3


def test_workers_of_loopback_hosts_stay_on_the_head():
    placement = placed(Cluster(up(2, 8)), hosts=["127.0.0.1:7001", "localhost:7002"])
    assert placement.workers == 2
    assert list(placement.worker_needs) == ["node:10.0.0.0"]


def test_an_owned_machine_that_has_not_joined_may_have_what_is_missing():
    owned = {"provider": {"worker_ips": ["10.0.0.1", "10.0.0.2"]}, "max_workers": 2}
    wishes = {"workers": 50, "learner": {"device": "cuda"}}
    assert placed(with_autoscaler(up(2, 2), owned), **wishes).absent == ("10.0.0.2",)
    with pytest.raises(UserError, match="1 GPU"):
        placed(with_autoscaler(up(2, 2, 2), owned), **wishes)


@pytest.mark.parametrize(
    ("cluster", "settings", "message"),
    [
        (laptop(2), {"learner": {"device": "cuda"}}, "torch finds no GPU"),
        (laptop(2, memory=16), {"workers": 100}, "100 workers need about 50 GiB .* has 16 GiB"),
        (laptop(2), {"learner": {"resources": {"GPU": 1}}}, "only custom resources"),
        (
            autoscaled(up(4), spot=({"CPU": 8}, 2)),
            {"workers": 21},
            r"21 cores, but the cluster has 20 \(1 node up, and 2 that the autoscaler may add\)",
        ),
        (
            Cluster(up(2, {"CPU": 2, "fast": 1})),
            {"learner": {"resources": {"fast": 2}}},
            "with 2 fast, but no node has more than 1 fast",
        ),
    ],
)
def test_the_impossible_is_refused_with_the_numbers(cluster, settings, message):
    with pytest.raises(UserError, match=message):
        placed(cluster, **settings)


nodes = st.fixed_dictionaries({"CPU": st.integers(0, 64), "GPU": st.sampled_from([0, 0, 1, 4])})


@given(st.lists(nodes, min_size=1, max_size=5), st.data())
def test_a_sweeps_runs_all_fit_at_once(sizes, data):
    assume(any(size["CPU"] for size in sizes))
    cluster = Cluster(up(*sizes))
    runs = data.draw(st.integers(1, runs_at_once(Resources.of(Settings()), cluster)))
    placement = placed(cluster, runs)
    [home] = [node for node in cluster.nodes if node.address == placement.learner_node]
    kept = placement.kept_cores * (runs if placement.beside_learner else 1)
    assert 1 <= runs * placement.workers <= sum(size["CPU"] for size in sizes) - kept
    assert runs * placement.learner_needs.get("GPU", 0) <= home.gpus
    assert bool(home.gpus) == any(size["GPU"] for size in sizes)

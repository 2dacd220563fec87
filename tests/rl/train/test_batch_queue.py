from rinkside_rl.train.batch_queue import MAX_LAG, BatchQueue
from tests.support.learning import random_policy, sampled_batch

BATCH = sampled_batch(random_policy())


def test_a_stale_batch_is_dropped_and_counted():
    queue = BatchQueue(60)
    counts = queue.add(1, [BATCH], version=10 - MAX_LAG - 1, updates=10)
    assert (queue.ready(BATCH.size, 10, 0, set()), counts["fragments_dropped"]) == ([], 1)
    queue.add(1, [BATCH], version=10 - MAX_LAG, updates=10)
    assert len(queue.ready(BATCH.size, 10, 0, set())) == 1


def test_an_update_waits_for_most_workers_and_for_a_full_batch_unless_it_is_overdue():
    queue = BatchQueue(60)
    for worker in (1, 2, 3):
        queue.add(worker, [BATCH], 0, 0)
    assert len(queue.ready(3 * BATCH.size, 0, 0, set())) == 3
    queue.empty(seconds=10)
    queue.add(1, [BATCH], 1, 1)
    assert not queue.ready(3 * BATCH.size, 1, 70, set())
    queue.add(2, [BATCH], 1, 1)
    assert [len(queue.ready(3 * BATCH.size, 1, seconds, set())) for seconds in (69, 70)] == [0, 2]

#!/usr/bin/env bash
# Starts Ray on one node, and TensorBoard on the head. `ray up` and the autoscaler run it.
#
#   start.sh head
#   start.sh worker HEAD_ADDRESS
set -euo pipefail

export RAY_USAGE_STATS_ENABLED=0
export RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL=minor
export RAY_scheduler_spread_threshold=0  # each worker goes to the emptiest node
export RAY_kill_child_processes_on_worker_exit=0  # a game gets its time to close
export RAY_JOB_STOP_WAIT_TIME_S=60  # for a run to save and upload; by default it gets 3 s
# Relative, so that a job submitted from a checkout runs that code instead of the installed copy.
export PYTHONPATH=rl:envs:proto${PYTHONPATH:+:$PYTHONPATH}
# Ray starts each worker through bash, which would then read ~/.bashrc and may lose that path.
unset SSH_CLIENT SSH2_CLIENT
ulimit -n "$(ulimit -Hn)"

# It listens on loopback, and ends with Ray.
tensorboard_beside_ray() {
  tensorboard --logdir "$HOME/runs" --host 127.0.0.1 --port 6006 --load_fast false &
  tail --pid "$(pgrep --newest --euid "$UID" --exact gcs_server)" --follow /dev/null
  kill $!
}

ray stop
# Sessions hold logs and each job's files: only this user may read them, and the last ones are over.
install -d -m 700 /tmp/ray
rm -rf /tmp/ray/{session_,rinkside-crash-}*
if [ "$1" = worker ]; then
  exec ray start --address "$2:6379"
fi

# The newer autoscaler leaves some owned machines unstarted, and reports no error.
export RAY_enable_autoscaler_v2=0
# By default a dead node goes unnoticed for over a minute.
export RAY_health_check_period_ms=1000 RAY_health_check_timeout_ms=2000
export RAY_health_check_failure_threshold=5 AUTOSCALER_HEARTBEAT_TIMEOUT_S=10
ray start --head --port 6379 --dashboard-host 127.0.0.1 \
  --autoscaling-config=~/ray_bootstrap_config.yaml

mkdir -p "$HOME/runs"
export -f tensorboard_beside_ray
nohup setsid --fork bash -c tensorboard_beside_ray > "$HOME/tensorboard.log" 2>&1 < /dev/null

# Rinkside on Linux machines that you already have. Each needs the same user.
# Fill in the lines marked EDIT, then run `ray up cluster/own-machines.yaml` in the checkout's root.
# See docs/cluster.md.
cluster_name: rinkside

# The learner goes to a machine with a GPU, whether or not that is the head.
provider:
  type: local
  head_ip: PUT-THE-HEAD-ADDRESS-HERE  # EDIT
  worker_ips: [PUT-THE-OTHER-ADDRESSES-HERE]  # EDIT

auth:
  ssh_user: PUT-THE-USER-HERE  # EDIT
  # Ray copies this key to the head, which logs in to the others. Make one for the cluster alone.
  ssh_private_key: ~/.ssh/rinkside  # EDIT

# The rest is the same in cluster.yaml.
file_mounts:
  ~/rinkside: .
rsync_exclude: [.git, .venv, /runs]
rsync_filter: [.gitignore]

setup_commands:
  - bash ~/rinkside/cluster/setup.sh
head_setup_commands: []  # Ray's default would install a boto3 of its own choosing
head_start_ray_commands:
  - bash ~/rinkside/cluster/start.sh head
worker_start_ray_commands:
  - bash ~/rinkside/cluster/start.sh worker "$RAY_HEAD_IP"

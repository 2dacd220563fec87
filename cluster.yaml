# Rinkside on AWS: a GPU head for the learner, and spot CPU workers that come and go with the runs.
# Fill in the lines marked EDIT, then run `ray up cluster.yaml` in this folder. See docs/cluster.md.
cluster_name: rinkside

provider:
  type: aws
  region: us-east-1  # EDIT
  cache_stopped_nodes: false  # `ray down` deletes the machines and their disks, so all cost ends

# Ray makes a key pair, and a security group that lets in ssh and the cluster's own nodes.
auth:
  ssh_user: ubuntu

max_workers: 2  # EDIT: the most worker machines that you will pay for at a time
idle_timeout_minutes: 5

head_node_type: gpu_head
available_node_types:
  gpu_head:
    node_config:
      InstanceType: g5.xlarge  # EDIT: 4 cores, one GPU
      # Ubuntu 24.04 with NVIDIA's driver. This prints its id in your region:
      #   aws ssm get-parameter --region REGION --query Parameter.Value --output text --name \
      #     /aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      ImageId: PUT-THE-GPU-IMAGE-ID-HERE  # EDIT
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 150, VolumeType: gp3}
  spot_worker:
    min_workers: 0
    node_config:
      InstanceType: c7a.2xlarge  # EDIT: 8 cores, so 8 workers
      # Plain Ubuntu 24.04:
      #   aws ssm get-parameter --region REGION --query Parameter.Value --output text --name \
      #     /aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      ImageId: PUT-THE-WORKER-IMAGE-ID-HERE  # EDIT
      InstanceMarketOptions: {MarketType: spot}
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 30, VolumeType: gp3}

# The rest is the same in cluster/own-machines.yaml.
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

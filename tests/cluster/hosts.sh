#!/usr/bin/env bash
# A laptop and three ssh hosts in a sandbox with no route out, for a real `ray up`. Each has its own
# network, processes, /tmp and home. Needs root, iproute2, openssh-server and rsync.
#
#   hosts.sh STATE serve VENV FOLDER...  until standard input closes; all hosts see those folders
#   hosts.sh STATE boot HOST
#   hosts.sh STATE on HOST 'COMMAND'
#   hosts.sh STATE kill HOST             as by a power cut
#
# STATE is an empty folder outside /tmp and /home. A host's home is STATE/HOST/home/node.
set -euo pipefail
me=$(realpath "$0") state=$1 verb=$2
shift 2
bridge=10.77.0.1
declare -A address=([laptop]=10.77.0.2 [head]=10.77.0.10 [gpu]=10.77.0.11 [worker]=10.77.0.12)
clean=(env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin)
apart=(unshare --net --mount --pid --uts --ipc --fork --mount-proc --kill-child)

first_process() {
  local parent
  parent=$(< "$state/$1.pid")
  awk '{print $1}' "/proc/$parent/task/$parent/children"
}

# Ray finds its own address by aiming a socket at a public DNS server. This aims it at the bridge.
write_shim() {
  mkdir "$state/shim"
  cat > "$state/shim/sitecustomize.py" << SHIM
import importlib.machinery, sys

class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name != "ray._private.services":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        load = spec.loader.exec_module
        def exec_module(module):
            load(module)
            look_up = module.node_ip_address_from_perspective
            module.node_ip_address_from_perspective = lambda address=None: look_up(address or "$bridge:9")
        spec.loader.exec_module = exec_module
        return spec

sys.meta_path.insert(0, Finder)
SHIM
}

furnish() {
  local venv=$1 host home
  write_shim
  printf '%s\n' "$@" > "$state/visible"
  ssh-keygen -q -t ed25519 -N '' -f "$state/key"
  ssh-keygen -q -t ed25519 -N '' -f "$state/hostkey"
  echo '127.0.0.1 localhost' > "$state/hosts"
  for host in "${!address[@]}"; do
    home=$state/$host/home/node
    mkdir -p "$home/.ssh"
    install -d -m 1777 "$state/$host/tmp"
    cp "$state/key.pub" "$home/.ssh/authorized_keys"
    echo '{}' > "$home/ray_bootstrap_config.yaml"  # or a head would probe cloud metadata addresses
    echo "export PATH=$venv/bin:/usr/sbin:/usr/bin:/sbin:/bin PYTHONPATH=$state/shim" \
      "RAY_USAGE_STATS_ENABLED=0 OMP_NUM_THREADS=1 AWS_EC2_METADATA_DISABLED=true" > "$home/.bashrc"
    echo "${address[$host]} $host" >> "$state/hosts"
  done
  cp "$state/key" "$state/laptop/home/node/.ssh/rinkside"
  sed 's#^root:\(.*\):/root:#root:\1:/home/node:#' /etc/passwd > "$state/passwd"
  { echo 'hosts: files'; grep -v ^hosts: /etc/nsswitch.conf; } > "$state/nsswitch.conf"
}

case $verb in
serve)
  furnish "$@"
  echo $$ > "$state/sandbox.pid"
  exec "${clean[@]}" "${apart[@]}" "$me" "$state" _sandbox ;;
boot | on | kill)
  exec nsenter -t "$(first_process sandbox)" -n -m -p "${clean[@]}" "$me" "$state" "_$verb" "$@" ;;

_sandbox)  # its first process, whose end takes everything in it along
  for file in passwd hosts nsswitch.conf; do mount --bind "$state/$file" /etc/$file; done
  ip link set lo up
  ip link add br0 type bridge
  ip addr add $bridge/24 dev br0
  ip link set br0 up
  echo ready
  cat > /dev/null ;;
_boot)
  rm -f "$state/$1.booted"
  ip link del "v-$1" 2> /dev/null || true
  setsid "${apart[@]}" "$me" "$state" _host "$1" >> "$state/$1.log" 2>&1 < /dev/null &
  pid=$!
  echo $pid > "$state/$1.pid"
  timeout 60 sh -c "until [ -e '$state/$1.booted' ]; do sleep 0.1; done"
  ip link add "v-$1" type veth peer name eth0 netns $pid \
    address "02:00:00:00:00:$(printf %02d "${address[$1]##*.}")"
  ip link set "v-$1" master br0 up
  nsenter -t $pid -n sh -c "ip link set lo up; ip addr add ${address[$1]}/24 dev eth0; ip link set eth0 up" ;;
_host)
  hostname "$1"
  while read -r path; do  # folders that the host's own /tmp and /home would hide
    case $path in /tmp/* | /home/*)
      mkdir -p "$state/$1$path"
      mount --bind "$path" "$state/$1$path" ;;
    esac
  done < "$state/visible"
  mount -t tmpfs tmpfs /dev/shm
  mount -t tmpfs tmpfs /run
  mkdir /run/sshd
  mount --rbind "$state/$1/home" /home
  mount --rbind "$state/$1/tmp" /tmp
  cd /
  touch "$state/$1.booted"
  /usr/sbin/sshd -D -e -f /dev/null -h "$state/hostkey" -o PasswordAuthentication=no -o UsePAM=yes \
    -o StrictModes=no -o LogLevel=ERROR &
  wait ;;
_on)
  exec nsenter -t "$(first_process "$1")" -a env -i HOME=/home/node USER=root LANG=C.UTF-8 TERM=dumb \
    /bin/bash -c "cd; . ./.bashrc; $2" ;;
_kill)
  ip link set "v-$1" down
  kill -KILL "$(first_process "$1")" ;;
esac

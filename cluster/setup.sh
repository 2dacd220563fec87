#!/usr/bin/env bash
# Installs this checkout on one node, with the versions in constraints.txt. `ray up` runs it on
# every node, and again whenever the checkout has changed.
#
#   CPU_TORCH_INDEX  where a node with no GPU gets torch; PyPI's build brings gigabytes of CUDA
set -euo pipefail
checkout=$(dirname "$(dirname "$(realpath "$0")")")
venv=$HOME/rinkside-venv

# Debian and Ubuntu ship apart what installing uv needs.
if ! command -v uv > /dev/null && ! python3 -c 'import ensurepip' 2> /dev/null; then
  # A machine that has just booted may still be installing its own updates.
  cloud-init status --wait > /dev/null 2>&1 || true
  sudo apt-get update -qq
  sudo DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -qq python3-venv
fi

# It finds or fetches the Python that .python-version names, so that every node has the same.
run_uv() { bash "$checkout/scripts/uv" --directory "$checkout" "$@"; }
run_uv venv --allow-existing --seed "$venv"

install() {
  run_uv pip install --quiet --python "$venv" --compile-bytecode --constraints constraints.txt "$@"
}
if ! nvidia-smi > /dev/null 2>&1; then
  install --no-deps --default-index "${CPU_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" torch
fi
install --editable '.[onnx,optuna,viewer]'

# However a run is started, runs/ is the folder that TensorBoard shows.
mkdir -p "$HOME/runs"
[ -e "$checkout/runs" ] || ln -s "$HOME/runs" "$checkout/runs"

# Ray reads this file before each command that it runs on a node.
# shellcheck disable=SC2016  # for the shell that reads it
line='export PATH="$HOME/rinkside-venv/bin:$PATH"'
grep -qsxF "$line" "$HOME/.bashrc" || printf '\n%s\n' "$line" >> "$HOME/.bashrc"

#!/usr/bin/env bash
# Tries the package as a rented GPU machine would get it: beside PyTorch's CUDA wheel in an environment that is not
# activated, with no network, Rust, checkout or environment variable. It needs no GPU.
set -euo pipefail
cd "$(dirname "$0")/.."
export TORCH_VERSION=${TORCH_VERSION:-2.11.0} TORCH=cuda

as_root=()
[[ $EUID == 0 ]] || as_root=(sudo)
command -v bwrap >/dev/null || { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qqy bubblewrap; }

torch=$(scripts/libtorch.sh --print)
archive=$(scripts/package.sh target/dist)
bytes=$(stat --format %s "$archive")
echo "$archive has $bytes bytes"
((bytes < 40000000))

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
tar -xf "$archive" -C "$home" --strip-components 1
wheel=(--ro-bind "$(dirname "$torch")" /opt/torch/.venv/lib/python3.12/site-packages)
bare() {
    bwrap --unshare-all --die-with-parent --clearenv --ro-bind /usr /usr --tmpfs /usr/local \
        --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --ro-bind /etc/alternatives /etc/alternatives \
        --proc /proc --dev /dev --tmpfs /tmp --bind "$home" /job --chdir /job "$@"
}
# Runs a command that must fail with a message.
refuses() {
    local message
    ! message=$("${@:2}" 2>&1) && echo "$message" && [[ $message == *"$1"* ]]
}

refuses "needs PyTorch $TORCH_VERSION, and found none" bare ./moku doctor

# A wheel that calls itself another release: the launcher passes it over, and the program itself refuses it.
header=include/torch/headeronly/version.h
sed 's/TORCH_VERSION_MINOR .*/TORCH_VERSION_MINOR 99/' "$torch/$header" >"$home/other.h"
other=("${wheel[@]}" --ro-bind "$home/other.h" "${wheel[2]}/torch/$header")
refuses "is PyTorch 2.99" bare "${other[@]}" ./moku doctor
bare "${wheel[@]}" ./moku doctor | grep "works, with CUDA"
refuses "has loaded 2.99" bare "${other[@]}" ./moku-bin train --game gomoku --run never
[[ ! -e $home/never ]]

bare "${wheel[@]}" ./moku train --game gomoku-freestyle --run run --games "${GAMES:-6000}" --seed 1
bare "${wheel[@]}" ./moku export run --out entry --name Packaged
bare "${wheel[@]}" ./moku match pbrain:entry/pbrain-Packaged@100ms mcts@1000 --game gomoku-freestyle --games 20 --json |
    python3 -c '
import json, sys
pairing = json.load(sys.stdin)["pairings"][0]
print("against mcts@1000:", pairing)
sys.exit(pairing["elo_interval"][0] <= 0)'
bare "${wheel[@]}" ./moku gpu-check --device cpu
[[ -s $home/gpu-check/report.json && -s $home/gpu-check/gomoku.safetensors ]]
echo "The package works."

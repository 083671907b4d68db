#!/usr/bin/env bash
# Runs cargo against the libtorch that scripts/libtorch.sh chooses, with the version of tch that pairs with it.
#
# Two versions of tch cannot share a lock file. So for any but the checkout's own, cargo works in a folder of links
# to the checkout, which has its own manifest and lock file.
set -euo pipefail
cd "$(dirname "$0")/.."

description=$(scripts/libtorch.sh --describe)
read -r _ tch libtorch <<<"$description"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

if ! grep -qx "tch = \"=$tch\"" Cargo.toml; then
    workspace=target/tch-$tch
    mkdir -p "$workspace"
    for entry in *; do
        [[ $entry =~ ^(target|Cargo.toml|Cargo.lock)$ ]] || ln -sfn "$PWD/$entry" "$workspace/$entry"
    done
    sed -E "s/^(tch|torch-sys) = \"=.*/\1 = \"=$tch\"/" Cargo.toml >"$workspace/Cargo.toml"
    cp Cargo.lock "$workspace"
    cd "$workspace"
    # This changes only what the new pins call for.
    cargo update --workspace --quiet
fi
exec cargo "$1" --config "env.LIBTORCH.value='$libtorch'" --config env.LIBTORCH.force=true "${@:2}"

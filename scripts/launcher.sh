#!/usr/bin/env bash
# The `moku` of a package. It links this machine's PyTorch beside the program, which looks for it there, and starts it.
set -euo pipefail

package=$(dirname "$(realpath "$0")")
known=${LIBTORCH:-$package/libtorch}
find_torch=(env "TORCH_VERSION=$(<"$package/torch-version")" "$package/scripts/libtorch.sh" --find)
if ! libtorch=$(LIBTORCH=$known "${find_torch[@]}" 2>/dev/null); then
    libtorch=$("${find_torch[@]}")
fi
if [[ ! $package/libtorch -ef $libtorch ]] && ! ln -sfn "$libtorch" "$package/libtorch"; then
    echo "error: moku cannot link PyTorch into $package; unpack it into a folder that you may write to" >&2
    exit 1
fi
exec -a moku "$package/moku-bin" "$@"

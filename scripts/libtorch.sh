#!/usr/bin/env bash
# Finds or installs the pinned libtorch, and names it in .cargo/config.toml so that plain cargo commands work.
#
#   LIBTORCH=DIR     use this one
#   TORCH=cpu|cuda   the build to install; by default the one in use, else cuda where there is an NVIDIA driver
#   --print          print its directory, and leave the config as it is
set -euo pipefail

version=2.13.0 # pairs with tch in Cargo.toml
cache=${XDG_CACHE_HOME:-$HOME/.cache}/moku
config=$(dirname "$0")/../.cargo/config.toml

fail() {
    echo "error: $*" >&2
    exit 1
}

version_in() {
    local header=$1/include/torch/headeronly/version.h
    [[ -f $header ]] || header=$1/include/torch/csrc/api/include/torch/version.h # older releases
    [[ -f $header && -e $1/lib/libtorch_cpu.so ]] || return 0
    awk '$1 == "#define" && $2 ~ /^TORCH_VERSION_(MAJOR|MINOR|PATCH)$/ { printf "%s%s", dot, $3; dot = "." }' "$header"
}

# Prints the directory for LIBTORCH. A marker shows that an earlier installation finished.
install() {
    local prefix=$cache/libtorch-$version-$1
    if [[ ! -e $prefix/.complete ]]; then
        rm -rf "$prefix"
        mkdir -p "$cache"
        if [[ $1 == cpu ]]; then
            echo "Installing libtorch $version for the CPU into $prefix (1.3 GB)" >&2
            micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "libtorch=$version=cpu_mkl*" >&2 ||
                fail "micromamba could not install libtorch; set LIBTORCH to a libtorch $version instead"
        else
            echo "Installing PyTorch $version with CUDA into $prefix (4.5 GB)" >&2
            python3 -m pip install --quiet --no-compile --disable-pip-version-check --target "$prefix" "torch==$version" >&2 ||
                fail "pip could not install torch $version; set LIBTORCH to a libtorch $version instead"
        fi
        touch "$prefix/.complete"
    fi
    if [[ $1 == cpu ]]; then echo "$prefix"; else echo "$prefix/torch"; fi
}

# micromamba has the small CPU build. pip has the CUDA build, which runs on a CPU too.
choose_build() {
    local has_pip=false wanted=${TORCH:-cpu}
    python3 -m pip --version >/dev/null 2>&1 && has_pip=true
    if [[ -z ${TORCH:-} ]] && { [[ -e /proc/driver/nvidia/version ]] || nvidia-smi -L >/dev/null 2>&1; }; then
        wanted=cuda
    fi
    [[ $wanted == cpu || $wanted == cuda ]] || fail "TORCH is cpu or cuda, not $wanted"
    if [[ $wanted == cpu ]] && command -v micromamba >/dev/null; then
        echo cpu
    elif $has_pip; then
        echo cuda
    elif [[ $wanted == cuda ]] && command -v micromamba >/dev/null; then
        # The GPU is what the user came for, so get a pip rather than fall back to the CPU.
        micromamba create --yes --quiet --prefix "$cache/pip" --channel conda-forge python=3.12 pip >&2
        echo cuda
    else
        fail "installing libtorch needs micromamba or python3 with pip; install one, or set LIBTORCH to a libtorch $version"
    fi
}

directory=${LIBTORCH:-}
if [[ -z $directory && -z ${TORCH:-} && -f $config ]]; then
    directory=$(sed -n "s/^LIBTORCH = .*value = '\(.*\)'.*/\1/p" "$config")
    [[ $(version_in "$directory") == "$version" ]] || directory=
fi
if [[ -z $directory ]]; then
    build=$(choose_build)
    python3 -m pip --version >/dev/null 2>&1 || PATH=$cache/pip/bin:$PATH
    directory=$(install "$build")
fi

found=$(version_in "$directory")
[[ -n $found ]] || fail "$directory holds no libtorch: it should have include/ and lib/libtorch_cpu.so"
[[ $found == "$version" ]] || fail "$directory is libtorch $found, and Moku needs $version; unset LIBTORCH to have it installed"

if [[ ${1:-} == --print ]]; then
    realpath "$directory"
    exit
fi

mkdir -p "$(dirname "$config")"
printf "# Written by scripts/libtorch.sh.\n[env]\nLIBTORCH = { value = '%s', force = true }\n" "$(realpath "$directory")" >"$config"

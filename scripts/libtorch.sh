#!/usr/bin/env bash
# Finds a libtorch that Moku supports, or else installs one, and names it in .cargo/config.toml for the build.
#
#   LIBTORCH=DIR          use this one
#   TORCH=cpu|cuda        the build; by default the one in use, else cuda where there is an NVIDIA driver
#   TORCH_VERSION=X.Y.Z   the version; by default any that is supported
#   --print               print its directory, and leave the config as it is
#   --find                as --print, but install nothing
#   --describe            print the version, the version of tch that pairs with it, and the directory
set -euo pipefail

declare -A tch_for=([2.11]=0.24.0 [2.13]=0.26.0)
default_version=2.13.0 # pairs with tch in Cargo.toml
supported=$(printf '%s\n' "${!tch_for[@]}" | sort -V | paste -sd /)
cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/moku
root=$(dirname "$0")/..
config=$root/.cargo/config.toml
mode=${1:-}
wanted=${TORCH_VERSION:-}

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

is_usable_version() {
    [[ $1 == *.*.* && -n ${tch_for[${1%.*}]:-} && $1 == "${wanted:-$1}" ]]
}

build_in() {
    if [[ -e $1/lib/libtorch_cuda.so ]]; then echo cuda; else echo cpu; fi
}

# Where PyTorch may be: the Pythons on the PATH, then environments that are not activated, then Moku's own downloads.
candidates() {
    local python environment
    while read -r python; do
        # Importing torch would take seconds. From /, no folder of the user's passes for it.
        (cd / && "$python" -c 'import importlib.util as u; print(*u.find_spec("torch").submodule_search_locations)') \
            2>/dev/null || true
    done < <(type -aP python3 python)
    for environment in "${HOME:-}"/{.venv,venv,{mini,ana}{conda,forge}3{,/envs/*}} /opt/*{,/.venv,/venv,/envs/*} /venv{,/*}; do
        printf '%s\n' "$environment"/lib/python3*/site-packages/torch
    done
    printf '%s\n' "$cache"/libtorch-*/.complete | sort -rV | sed 's|/.complete$||; p; s|$|/torch|'
}

# Prints the first candidate that will do, of the build given if one is.
find_installed() {
    local directory
    while read -r directory; do
        if is_usable_version "$(version_in "$directory")" && [[ -z $1 || $(build_in "$directory") == "$1" ]]; then
            echo "$directory"
            return
        fi
    done <<<"$places"
}

# Prints the directory for LIBTORCH. A marker shows that an earlier installation finished.
install() {
    local version=${wanted:-$default_version} build=$1
    # conda-forge has the small CPU build of the default version. pip has the CUDA build, which runs on a CPU too.
    [[ $version == "$default_version" ]] && command -v micromamba >/dev/null || build=cuda
    local prefix=$cache/libtorch-$version-$build
    if [[ ! -e $prefix/.complete ]]; then
        rm -rf "$prefix"
        mkdir -p "$cache"
        if [[ $build == cpu ]]; then
            echo "Installing libtorch $version for the CPU into $prefix (1.3 GB)" >&2
            micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "libtorch=$version=cpu_mkl*" >&2 ||
                fail "micromamba could not install libtorch; set LIBTORCH to a libtorch $version instead"
        else
            if ! python3 -m pip --version >/dev/null 2>&1; then
                command -v micromamba >/dev/null ||
                    fail "installing libtorch needs micromamba or python3 with pip; install one, or set LIBTORCH"
                micromamba create --yes --quiet --prefix "$cache/pip" --channel conda-forge python=3.12 pip >&2
                PATH=$cache/pip/bin:$PATH
            fi
            echo "Installing PyTorch $version with CUDA into $prefix (4.5 GB)" >&2
            python3 -m pip install --quiet --no-compile --disable-pip-version-check --target "$prefix" "torch==$version" >&2 ||
                fail "pip could not install torch $version; set LIBTORCH to a libtorch $version instead"
        fi
        touch "$prefix/.complete"
    fi
    if [[ $build == cpu ]]; then echo "$prefix"; else echo "$prefix/torch"; fi
}

fail_to_find() {
    local directory version others=
    while read -r directory; do
        version=$(version_in "$directory")
        others+=${version:+$'\n'"  $directory is PyTorch $version"}
    done < <(sort -u <<<"$places")
    fail "this moku needs PyTorch $wanted, and found none. Activate the environment that has it, run \`pip install" \
        "torch==$wanted\`, or set LIBTORCH to its torch folder. For PyTorch $supported, build the package with" \
        "\`make package TORCH_VERSION=X.Y.Z\`.$others"
}

[[ ${TORCH:-cpu} =~ ^(cpu|cuda)$ ]] || fail "TORCH is cpu or cuda, not $TORCH"
[[ -z $wanted ]] || is_usable_version "$wanted" ||
    fail "TORCH_VERSION is a release of PyTorch $supported, such as $default_version, not $wanted"

directory=${LIBTORCH:-}
if [[ -z $directory && -z ${TORCH:-} && -f $config ]]; then
    directory=$(sed -n "s/^LIBTORCH = .*value = '\(.*\)'.*/\1/p" "$config")
    is_usable_version "$(version_in "$directory")" || directory=
fi
if [[ -z $directory ]]; then
    places=$(candidates)
    build=${TORCH:-}
    if [[ -z $build ]] && { [[ -e /proc/driver/nvidia/version ]] || nvidia-smi -L >/dev/null 2>&1; }; then
        build=cuda
    fi
    directory=$(find_installed "$build")
    if [[ $mode == --find ]]; then
        directory=${directory:-$(find_installed '')}
        [[ -n $directory ]] || fail_to_find
    elif [[ -z $directory ]]; then
        directory=$(install "${build:-cpu}")
    fi
fi

version=$(version_in "$directory")
[[ -n $version ]] || fail "$directory holds no libtorch: it should have include/ and lib/libtorch_cpu.so"
is_usable_version "$version" ||
    fail "$directory is libtorch $version, and Moku needs ${wanted:-$supported}; change LIBTORCH, or unset it"
directory=$(realpath "$directory")

case $mode in
--print | --find) echo "$directory" ;;
--describe) echo "$version ${tch_for[${version%.*}]} $directory" ;;
*)
    mkdir -p "$(dirname "$config")"
    printf "# Written by scripts/libtorch.sh.\n[env]\nLIBTORCH = { value = '%s', force = true }\n" "$directory" >"$config"
    ;;
esac

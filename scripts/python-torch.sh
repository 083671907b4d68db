#!/usr/bin/env bash
# Installs PyTorch and the given packages into a cached environment, and prints its bin directory. conda-forge has a
# build for the CPU. pip has only the one for CUDA (4.5 GB), which runs on a CPU too.
set -euo pipefail
export PIP_ROOT_USER_ACTION=ignore

version=2.13.0
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/moku/python-torch-$version
if [[ ! -e $prefix/.complete ]]; then
    rm -rf "$prefix"
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge python=3.11 pip "pytorch=$version=cpu_mkl*" >&2
    else
        python3 -m venv "$prefix" >&2
        "$prefix/bin/pip" install --quiet --disable-pip-version-check "torch==$version" >&2
    fi
    touch "$prefix/.complete"
fi
"$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
echo "$prefix/bin"

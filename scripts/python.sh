#!/usr/bin/env bash
# Installs Python packages for checks and baselines into a cached environment, and prints its bin directory.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/moku/python
if [[ ! -x $prefix/bin/pip ]]; then
    rm -rf "$prefix"
    python3 -m venv "$prefix" >&2 || {
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge python=3.12 pip >&2
    }
fi
"$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
echo "$prefix/bin"

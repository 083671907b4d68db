#!/usr/bin/env bash
# Builds the Python package as `pip install .` does, installs the wheel beside PyTorch and the given packages, and prints
# that environment's bin directory.
set -euo pipefail
export PIP_ROOT_USER_ACTION=ignore
cd "$(dirname "$0")/.."

bin=$(scripts/python-torch.sh "$@")
rm -rf target/python
"$bin/pip" wheel --quiet --disable-pip-version-check --no-deps --wheel-dir target/python . >&2
"$bin/pip" install --quiet --disable-pip-version-check --no-deps --force-reinstall target/python/moku-*.whl >&2
echo "$bin"

#!/usr/bin/env bash
# The check that needs PyTorch's CUDA wheel (4.5 GB), but no GPU: that moku, built against it, loads CUDA's library.
# The build is in target/cuda, and leaves the usual one as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

torch=$(TORCH=cuda LIBTORCH='' scripts/libtorch.sh --print)
LIBTORCH=$torch CARGO_TARGET_DIR=$PWD/target/cuda scripts/cargo.sh build --release --locked
bin=$(scripts/python.sh "${PYTEST:?run it with make test-torch}" numpy==2.4.6)
MOKU=$PWD/target/cuda/release/moku PYTHONPATH=$(dirname "$torch") PYTHONDONTWRITEBYTECODE=1 \
    "$bin/pytest" cluster/tests/test_torch.py

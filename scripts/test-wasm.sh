#!/usr/bin/env bash
# Builds the crates in core/ for WebAssembly, and runs the tests of the simd128 kernels under Node.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly TARGET=wasm32-unknown-unknown

command -v node >/dev/null || { echo "error: the WebAssembly tests need Node.js 20 or newer" >&2 && exit 1; }
if [[ ! -d $(rustc --print target-libdir --target "$TARGET") ]] && ! rustup target add "$TARGET"; then
    echo "error: Rust's standard library for $TARGET is missing; install it with rustup or your system's packages" >&2
    exit 1
fi

# Only these, so that no other crate switches on the features by which they would reach the system.
packages=()
for crate in core/*/; do
    packages+=(--package "moku-$(basename "$crate")")
done
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
# Optimising the rest would take most of the time.
options=(--release --locked --target "$TARGET" --config profile.release.opt-level=0
    --config profile.release.package.moku-infer.opt-level=3)
cargo build "${options[@]}" "${packages[@]}"

# A test program prints nothing on this target. A failure traps, and Node shows the stack.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER="node $PWD/scripts/run-wasm.mjs"
cargo test "${options[@]}" --package moku-infer --lib --test same_bits

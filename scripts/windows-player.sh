#!/usr/bin/env bash
# Builds the 64-bit Windows player, without networks, as OUT_DIR/pbrain-moku64.exe.
# It sets up the cross compiler first. What it downloads is kept in ${XDG_CACHE_HOME:-~/.cache}/moku.
set -euo pipefail

readonly RUST_VERSION=1.95.0
# Unlike x86_64-pc-windows-gnu, it needs only DLLs that every Windows and Wine has.
readonly TARGET=x86_64-win7-windows-gnu
readonly LINKER=x86_64-w64-mingw32-gcc

fail() {
    echo "error: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

set_up_linker() {
    has "$LINKER" && return
    local package=gcc-mingw-w64-x86-64-win32
    if has apt-get && [[ $EUID -eq 0 ]]; then
        echo "Installing $package" >&2
        { apt-get update && apt-get install -y --no-install-recommends "$package"; } >&2 && return
    fi
    fail "MinGW-w64 ($LINKER) is missing. Install it and run this again:
  Debian, Ubuntu:  sudo apt-get install $package
  Fedora:          sudo dnf install mingw64-gcc
  Arch:            sudo pacman -S mingw-w64-gcc"
}

# Nobody ships the target's standard library, so it is built from Rust's sources.
set_up_rust() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/moku/rust-$RUST_VERSION
    if [[ ! -e $prefix/complete ]] && has micromamba; then
        echo "Installing Rust $RUST_VERSION and its sources in $prefix" >&2
        rm -rf "$prefix"
        micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge \
            "rust=$RUST_VERSION" "rust-std-$(uname -m)-unknown-linux-gnu=$RUST_VERSION" "rust-src=$RUST_VERSION" >&2
        touch "$prefix/complete"
    fi
    if [[ -e $prefix/complete ]]; then
        export PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1
    elif has rustup && rustup component add rust-src >&2; then
        export RUSTC_BOOTSTRAP=1
    else
        fail "Rust's sources are needed. Install micromamba or rustup, and run this again."
    fi
}

[[ $# -eq 1 && $1 != -* ]] || {
    echo "usage: $0 OUT_DIR" >&2
    exit 2
}
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

set_up_linker
set_up_rust
# A directory of its own, so that the two compilers never rebuild each other's work.
build=${CARGO_TARGET_DIR:-target}/windows
# Flags meant for this machine, such as target-cpu=native, must not reach a tournament's.
env -u RUSTFLAGS -u CARGO_ENCODED_RUSTFLAGS cargo build --locked --profile player --no-default-features \
    --bin pbrain-moku --target "$TARGET" --target-dir "$build" -Zbuild-std=std,panic_abort
cp "$build/$TARGET/player/pbrain-moku.exe" "$out/pbrain-moku64.exe"
echo "$out/pbrain-moku64.exe"

#!/usr/bin/env bash
# Installs the package that it lies in under PREFIX (~/.local by default), with libtorch and shell completions.
# TORCH and LIBTORCH choose the libtorch, as for scripts/libtorch.sh. Running it again replaces the installation.
set -euo pipefail

package=$(dirname "$(realpath "$0")")
[[ -x $package/moku-bin && $# -le 1 && ${1:-} != -* ]] || {
    echo "usage: ./install.sh [PREFIX], in the package that \`make package\` builds" >&2
    exit 2
}
prefix=$(realpath --canonicalize-missing "${1:-$HOME/.local}")
home=$prefix/lib/moku

# A download goes beside the program, since a cache may be emptied.
libtorch=$(XDG_CACHE_HOME=$prefix/lib TORCH_VERSION=$(<"$package/torch-version") "$package/scripts/libtorch.sh" --print)
install -D --target-directory "$home" "$package"/pbrain-moku*
install "$package/moku-bin" "$home/moku"
ln -sfn "$libtorch" "$home/libtorch"
mkdir -p "$prefix"/{bin,share/doc/moku}
ln -sf "$home"/{moku,pbrain-moku} "$prefix/bin"
cp -r "$package"/{README.md,CHANGELOG.md,CONTRIBUTING.md,LICENSE-*,docs,recipes,cluster} "$prefix/share/doc/moku"

complete_in() {
    "$home/moku" completions "$1" | install -D --mode 644 /dev/stdin "$prefix/share/$2"
}
complete_in bash bash-completion/completions/moku
complete_in fish fish/vendor_completions.d/moku.fish
complete_in zsh zsh/site-functions/_moku

"$home/moku" doctor
[[ :$PATH: == *":$prefix/bin:"* ]] || echo "Add $prefix/bin to your PATH."

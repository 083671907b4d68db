#!/usr/bin/env bash
# Installs the packages of package-lock.json into node_modules, unless they are there.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v npm >/dev/null; then
    echo "error: the checks of the web pages need Node.js 20.19 or newer, with npm" >&2
    exit 1
fi
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --ignore-scripts --no-audit --no-fund

#!/usr/bin/env bash
# Lints and type-checks all JavaScript. `npx prettier --write` on the same folders settles the layout.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/node-packages.sh
node_modules/.bin/eslint --max-warnings 0 .
node_modules/.bin/tsc
node_modules/.bin/prettier --log-level warn --check '{evaluate,front,tests}/**/*.js' eslint.config.js

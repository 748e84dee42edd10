#!/usr/bin/env bash
# Usage: install.sh PYTHON FOLDER
# Installs Lemmata in a new environment, from packages that are all pinned by hash.
set -euo pipefail
python=$1
target=$2
cd "$(dirname "$0")/.."

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
"$python" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir --root-user-action ignore \
  --require-hashes --only-binary :all: --target "$tools" --requirement .github/installer.txt

uv() { "$tools/bin/uv" --quiet --no-config --no-cache "$@"; }
uv venv --clear --no-project --python "$python" "$target"
uv pip install --python "$target" --build-constraints .github/installer.txt --require-hashes \
  --requirements requirements.txt
uv pip install --python "$target" --build-constraints .github/installer.txt --no-deps .

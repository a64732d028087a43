#!/usr/bin/env bash
# Times `tfsession model` against saved_model_cli, and on models of 1 GB.
# Needs hyperfine, GNU time, 2 GB of temporary disk, and VENV: a virtual environment with TensorFlow.
set -euo pipefail

here=$(dirname "$0")
tfsession=${TFSESSION:-$here/../target/release/tfsession}
venv=${VENV:?set VENV to a virtual environment with TensorFlow}
models=$(mktemp -d)
trap 'rm -rf "$models"' EXIT
export TF_CPP_MIN_LOG_LEVEL=3

"$venv/bin/python" "$here/model_inputs.py" "$models"

# Each run is a name, and then the command's words.
measure() {
  local name=$1
  shift
  command time --format "$name: %M KiB at most" --output "$models/memory" --append "$@" >/dev/null 2>&1
  timed+=(--command-name "$name" "$(printf '%q ' "$@")")
}

timed=()
measure "tfsession model" "$tfsession" model "$models/two-nodes"
measure "saved_model_cli" "$venv/bin/saved_model_cli" show --all --dir "$models/two-nodes"
hyperfine --shell none --warmup 1 --min-runs 5 "${timed[@]}"

timed=()
for model in "$models"/1GB-*; do
  measure "$(basename "$model")" "$tfsession" model "$model"
done
hyperfine --shell none --warmup 1 "${timed[@]}"
cat "$models/memory"

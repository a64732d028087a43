#!/usr/bin/env bash
# Times `tfsession.load` from an installed wheel, beside the import of TensorFlow's protobuf classes.
# Needs VENV: a virtual environment with TensorFlow.
set -euo pipefail

here=$(dirname "$0")
: "${VENV:?set VENV to a virtual environment with TensorFlow}"
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT

"$here/../tests/consumers/wheel/install" "$environment"
TF_CPP_MIN_LOG_LEVEL=3 "$environment/bin/python" "$here/python_load.py"

#!/usr/bin/env bash
# Tunes nine models, and times the results beside those of other searches. `benches/run` sets it up.
set -euo pipefail
cd "$(dirname "$0")/tuning"

models=$PEERS/models
wheel=$(echo "$VENV"/lib/python3*/site-packages/tensorflow)
export VIRTUAL_ENV=$VENV TIME_MODEL=$PEERS/bin/time_model NO_GCE_CHECK=true

[ -x "$PEERS/optuna/bin/optuna" ] || {
  python3 -m venv "$PEERS/optuna"
  "$PEERS/optuna/bin/pip" install -q optuna
}
"$VENV/bin/python" models.py "$models"
cc -O2 -Wall -Wextra -Werror -isystem "$wheel/include" time_model.c -o "$TIME_MODEL" \
  -L"$wheel" -l:libtensorflow_cc.so.2 -l:libtensorflow_framework.so.2 -Wl,-rpath,"$wheel"

"$PEERS/optuna/bin/python" compare.py "$models"
python3 false_alarms.py "$models/dense"
rm "$models"/*.tfsession

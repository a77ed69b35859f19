#!/usr/bin/env bash
# run.sh PYTEST_ARGUMENT...: runs pytest with the Python that WARPCLOCK_PYTHON names, which tools/test.sh sets. If
# any case is skipped and none fails, so is the test.
set -euo pipefail
python=${WARPCLOCK_PYTHON:-python3}
if ! "$python" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ["pytest", "pyarrow"])))'; then
    echo "SKIP: $python lacks pytest or pyarrow. Run tools/test.sh, or name another in WARPCLOCK_PYTHON"
    exit 77
fi
# Compiled files would land in the checkout.
export PYTHONPYCACHEPREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/warpclock/pycache
output=$("$python" -m pytest --quiet -rs -p no:cacheprovider "$@" 2>&1) || { echo "$output" && exit 1; }
echo "${output//SKIPPED /SKIP: }"
[[ $output != *SKIPPED* ]] || exit 77

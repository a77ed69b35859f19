#!/usr/bin/env bash
# The Python package with the tools that its users have, and the manual's page as a notebook.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$SOURCE/tools/packages.sh"

python_environment "$cache/notebook" pytest==9.2.0 pyarrow==27.0.0 pandas==3.1.2 polars==2.2.0 duckdb==2.0.1 \
    matplotlib==3.11.2 nbconvert==7.18.0 ipykernel==7.4.0
export WARPCLOCK_PYTHON=$cache/notebook/bin/python MAKE_RECORDING=$BUILD/tests/cli/make_recording
export WARPCLOCK=$BUILD/bin/warpclock PYTHONPATH=$BUILD/python:$SOURCE/tests/python:$SOURCE/tests/docs:$SOURCE/tests/html
[[ -z $AGENT ]] || export EXTENSION=$SIM/python/libsim_extension.so LD_LIBRARY_PATH=$SIM/lib
bash tests/python/run.sh -p conftest tests/package/python

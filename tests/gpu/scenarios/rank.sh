#!/bin/sh
# A process takes its rank, and its file's name, from its launcher's environment.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

export OMPI_COMM_WORLD_RANK=3 SLURM_PROCID=0
record_cases "$@"
"$WARPCLOCK" report run.rank3.wclk --by rank --format json >report.json
grep -Eq '"rank": ?3\b' report.json || fail "expected rank 3 in: $(cat report.json)"

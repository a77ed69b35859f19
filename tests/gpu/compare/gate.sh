#!/bin/sh
# Twenty tries of `--fail-above p50=5%` on two runs of the same work, and twenty on a tenth more work. Each usual run is
# the "after" of one try and the "before" of the next two, so that takes 41 processes.
# shellcheck source=tests/gpu/compare/record_as.sh
. "$(dirname "$0")/record_as.sh"

record_as usual_work usual0.wclk
for try in $(seq 20); do
    record_as usual_work "usual$try.wclk"
    record_as a_tenth_more_work "slowed$try.wclk"
done
python3 "$(dirname "$0")/gate.py" "$WARPCLOCK" 20

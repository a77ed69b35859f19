#!/bin/sh
# A kernel that is slower although its section is not.
# shellcheck source=tests/gpu/compare/record_as.sh
. "$(dirname "$0")/record_as.sh"

record_as long_block_first first.wclk
record_as long_block_first again.wclk
record_as long_block_last last.wclk
python3 "$(dirname "$0")/tail.py" "$WARPCLOCK"

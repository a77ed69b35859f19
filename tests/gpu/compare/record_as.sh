# shellcheck shell=sh
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

# record_as CASE FILE
record_as() {
    record_cases "$1"
    check_cases run.wclk "$1"
    mv run.wclk "$2"
}

# shellcheck shell=sh
# The steps of a GPU test. Sourcing this moves into the test's own empty folder, which stays only after a failure.
# Harness.cmake sets MODE, ARENA, PROGRAM, WARPCLOCK and WORK.
set -eu
rm -rf "$WORK"
mkdir -p "$WORK"
cd "$WORK"
trap 'case $? in 0 | 77) rm -rf "$WORK" ;; esac' EXIT

fail() {
    echo "FAIL: $*"
    exit 1
}

# With no cases the program only looks for a GPU.
skip_without_gpu() {
    "$PROGRAM" || exit
}

# record_into FILE COMMAND...
record_into() (
    file=$1
    shift
    set -f
    # shellcheck disable=SC2086 # the options are several words
    exec "$WARPCLOCK" record -o "$file" ${ARENA:+--arena "$ARENA"} ${RECORD_OPTIONS:-} -- "$@"
)

# run_cases CASE...: runs the workloads in this test's mode, into run.wclk, and sets `status` to how they ended.
run_cases() {
    ARENA_BYTES=$(numfmt --from=iec "${ARENA:-0}")
    export ARENA_BYTES
    rm -f notes.txt
    status=0
    case $MODE in
    record) record_into run.wclk "$PROGRAM" "$@" || status=$? ;;
    both) record_into outer.wclk "${PROGRAM}_api" "$@" || status=$? ;;
    api) "${PROGRAM}_api" "$@" || status=$? ;;
    memcheck)
        skip_without_gpu
        command -v compute-sanitizer || { echo "SKIP: compute-sanitizer is not on PATH" && exit 77; }
        compute-sanitizer --tool memcheck --error-exitcode 9 "${PROGRAM}_api" "$@" || status=$?
        ;;
    *) fail "there is no mode $MODE" ;;
    esac
    [ "$status" -ne 77 ] || exit 77
}

# record_cases CASE...: the same, for workloads that must end well.
record_cases() {
    run_cases "$@"
    if [ "$status" -ne 0 ]; then
        skip_without_gpu
        fail "the workloads' exit status: expected 0, got $status"
    fi
}

# check_cases FILE CASE...
check_cases() {
    "${PROGRAM}_check" "$@"
}

#!/bin/sh
# look.sh signal|wait: after SIGUSR1, or under --live, the file can be read while a program inside a script runs.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
case=a_program_goes_on_after_it_was_looked_at
# shellcheck disable=SC2016,SC2086 # the inner shell expands its own, and the options are several words
"$WARPCLOCK" record -o run.wclk $RECORD_OPTIONS -- sh -c '"$0" "$1"; exit $?' "$PROGRAM" $case &
record=$!
for _ in $(seq 1200); do
    [ ! -e halfway ] || break
    sleep 0.05
done
[ "$1" != signal ] || kill -USR1 $record

was_readable=false
for _ in $(seq 60); do
    if check_cases run.wclk the_first_half_can_be_read >halfway.txt; then
        was_readable=true
        break
    fi
    sleep 0.05
done
touch go
wait $record || fail "exit status: expected 0, got $?"
$was_readable || fail "while the program ran: $(cat halfway.txt)"
check_cases run.wclk $case

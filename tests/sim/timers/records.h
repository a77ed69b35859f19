/* Has the simulated CUPTI report a kernel named "made", with any times. */
#ifndef WCLK_TESTS_SIM_TIMERS_RECORDS_H
#define WCLK_TESTS_SIM_TIMERS_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

void make_record(uint32_t stream, uint64_t start_ns, uint64_t end_ns);
bool deliver_records(void);
bool stop_records(void);

#endif

/* In C, since cupti.h would undo what sim.h makes of __device__. */
#include "records.h"

#include "cupti/activity.h"

void make_record(uint32_t stream, uint64_t start_ns, uint64_t end_ns) {
    sim_note_kernel(
        &(sim_kernel_run){.name = "made", .stream_id = stream, .start_unix_ns = start_ns, .end_unix_ns = end_ns});
}

bool deliver_records(void) {
    return cuptiActivityFlushAll(0) == CUPTI_SUCCESS;
}

bool stop_records(void) {
    return cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
}

#include "recorder/snapshot.h"

#include "ring/board.h"

wclk_status wclk_board_provide(wclk_arena *arena) {
    if (arena->control.board)
        return WCLK_OK;
    CUdeviceptr address = 0;
    if (!arena->board.memory)
        WCLK_TRY(wclk_pinned_new(&arena->board, WCLK_SLOTS * sizeof(wclk_board_entry)));
    WCLK_TRY(WCLK_CU(cuMemHostGetDevicePointer, &address, arena->board.memory, 0));
    arena->control.board = address;
    return WCLK_OK;
}

static wclk_status put_batch(void *session, const wclk_batch *batch) {
    return wclk_session_put(session, batch);
}

/* All that is known of a fault's time is that it came after the board's last notice. */
wclk_status wclk_snapshot(wclk_context *context, const char *cause) {
    const CUresult fault = context->fault;
    if (fault != CUDA_SUCCESS)
        cause = fault == CUDA_ERROR_ASSERT ? "assert" : "fault";
    const uint64_t now_ns = fault != CUDA_SUCCESS ? 0 : wclk_ties_now(&context->ties);
    wclk_session *session = context->session;
    (void)pthread_mutex_lock(&session->lock);
    const wclk_board_view view = {context->arena.board.memory, cause, wclk_context_near_ns(context), now_ns};
    wclk_status status = WCLK_DONE;
    if (view.entries)
        status = wclk_decode_board(&context->decoder, &view, &(wclk_sink){.context = session, .batch = put_batch});
    if (status == WCLK_OK)
        status = wclk_session_flush(session);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

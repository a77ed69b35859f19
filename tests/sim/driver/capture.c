/* Stream capture, and the calls that ruin it. */
#include "driver/gpu.h"

static bool joins_capture(CUstream stream, CUstream other) {
    return stream->order == SIM_LEGACY && other->order == SIM_BLOCKING && other->context == stream->context &&
           other->capture;
}

CUresult sim_refuse_implicit_capture(CUstream stream) {
    CUresult result = CUDA_SUCCESS;
    for (CUstream other = sim_streams; other; other = other->next) {
        if (joins_capture(stream, other)) {
            other->capture->is_ruined = true;
            result = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
        }
    }
    return result;
}

CUresult sim_refuse_capture(CUstream stream) {
    if (!stream->capture)
        return sim_refuse_implicit_capture(stream);
    stream->capture->is_ruined = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult sim_refuse_any_capture(CUcontext context) {
    CUresult result = CUDA_SUCCESS;
    for (CUstream stream = sim_streams; stream; stream = stream->next)
        if (stream->context == context && stream->capture)
            result = sim_refuse_capture(stream);
    return result;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&hStream));
    for (CUstream other = sim_streams; other; other = other->next)
        if (joins_capture(hStream, other))
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *captureStatus = !hStream->capture             ? CU_STREAM_CAPTURE_STATUS_NONE
                     : hStream->capture->is_ruined ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                   : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

static CUresult begin_capture(CUstream stream) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    if (stream->order == SIM_LEGACY)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->capture)
        return CUDA_ERROR_ILLEGAL_STATE;
    SIM_TRY(cuGraphCreate(&stream->capture, 0));
    stream->capture->origin = stream;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    SIM_RETURN_HOOKED(cuStreamBeginCapture_v2, begin_capture(hStream), hStream, mode);
}

static CUresult end_capture(CUstream stream, CUgraph *graph) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    CUgraph captured = stream->capture;
    if (!captured)
        return CUDA_ERROR_ILLEGAL_STATE;
    if (captured->origin != stream)
        return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
    for (CUstream other = sim_streams; other; other = other->next)
        other->capture = other->capture == captured ? NULL : other->capture;
    *graph = captured->is_ruined ? NULL : captured;
    if (captured->is_ruined)
        (void)cuGraphDestroy(captured);
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
    SIM_RETURN_HOOKED(cuStreamEndCapture, end_capture(hStream, phGraph), hStream, phGraph);
}

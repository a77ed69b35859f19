/* Every macro in each of its forms. A marker has a line to itself, and a line that only serves markers says so, because
 * the test of WCLK_DISABLE deletes both kinds to get the unmarked program. */
#include <warpclock/device.cuh>

struct load_op {
    static constexpr const char *name = "load"; // for WCLK_SCOPE
};

struct worker {
    wclk_ctx ctx; // for WCLK_USE
    float scale;

    __device__ float apply(float x) const {
        WCLK_USE(ctx);
        WCLK_SCOPE("member");
        return x * scale;
    }
};

__host__ __device__ inline float either_side(float x) {
    WCLK_KERNEL("either side");
    WCLK_ROLE("either side");
    wclk_span span = WCLK_BEGIN("either side");
    WCLK_PIN(x);
    x *= x;
    WCLK_VALUE(span, 1);
    WCLK_END_AFTER(span, x);
    WCLK_MARK("either side");
    return x;
}

template <class Op>
__global__ void every_macro(float4 *__restrict__ data, unsigned *calls, const int passes) {
    WCLK_KERNEL(Op::name);
    WCLK_PIN(data, passes);
    WCLK_ROLE("worker");
    worker helper;
    helper.ctx = WCLK_CTX();
    helper.scale = static_cast<float>(*calls);
    float sums[2][2] = {};
    wclk_span span = {}; // for WCLK_END
    WCLK_END(span);
    for (int i = 0; i < passes; i++) {
        span = WCLK_BEGIN(Op::name);
        float4 vector = data[i];
        double wide = vector.x;
        char narrow = static_cast<char>(vector.y);
        WCLK_VALUE(span, ++*calls);
        WCLK_PIN(vector, wide, narrow, sums);
        sums[0][0] += static_cast<float>(wide) + static_cast<float>(narrow);
        sums[1][1] += vector.z;
        WCLK_END_AFTER(span, vector, wide, narrow, sums, sums[1], ++*calls);
        auto by_reference = [&] {
            WCLK_SCOPE("[&]", ++*calls);
            WCLK_SCOPE("second of its block");
            sums[0][1] += helper.apply(vector.w);
        };
        auto by_copy = [=] {
            WCLK_MARK("[=]", ++*calls);
            return vector.x;
        };
        by_reference();
        sums[1][0] += by_copy();
    }
    data[threadIdx.x] = {sums[0][0], sums[0][1], sums[1][0], sums[1][1]};
}

template __global__ void every_macro<load_op>(float4 *, unsigned *, int);

__global__ void calls_either_side(float *x) {
    *x = either_side(*x);
}

// Kernels of the kinds that test suites launch. Each takes an input, an output and a size, and has 256 threads in a block.
// They are OpenCL C too.
#ifdef __OPENCL_C_VERSION__
typedef struct { uint x; } Place;
#define KERNEL(name) kernel void name(global const float *in, global float *out, int n)
#define threadIdx ((Place){get_local_id(0)})
#define blockIdx ((Place){get_group_id(0)})
#define blockDim ((Place){get_local_size(0)})
#define __shared__ local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define __shfl_xor_sync(mask, value, other) sub_group_shuffle_xor(value, other)
#else
#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int n)
#endif
#define THREAD ((int)(blockIdx.x * blockDim.x + threadIdx.x))

KERNEL(blend) {
    if (THREAD < n) out[THREAD] = 3 * in[THREAD] - in[n + THREAD];
}

KERNEL(stencil) {
    int x = THREAD % n, y = THREAD / n;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[THREAD] = in[THREAD - n] + in[THREAD - 1] + in[THREAD + 1] + in[THREAD + n] - 4 * in[THREAD];
}

KERNEL(transpose) {
    __shared__ float tile[32][33];
    int x = threadIdx.x % 32, left = blockIdx.x % (n / 32) * 32, top = blockIdx.x / (n / 32) * 32;
    for (int y = threadIdx.x / 32; y < 32; y += 8) tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.x / 32; y < 32; y += 8) out[(left + y) * n + top + x] = tile[x][y];
}

// Each block has the running sums of its own 256 numbers.
KERNEL(scan) {
    __shared__ float sums[256];
    float own = in[THREAD];
    for (int step = 1; step < 256; step *= 2) {
        sums[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x >= step) own += sums[threadIdx.x - step];
        __syncthreads();
    }
    out[THREAD] = own;
}

KERNEL(gather) { out[THREAD] = in[THREAD * 40503u & (n - 1)]; }

// A warp for each row of a square matrix, which it multiplies with the vector after it.
#if !defined(__OPENCL_C_VERSION__) || __OPENCL_C_VERSION__ >= 200
KERNEL(rows) {
    float sum = 0;
    for (int x = threadIdx.x % 32; x < n; x += 32) sum += in[THREAD / 32 * n + x] * in[n * n + x];
    for (int other = 1; other < 32; other *= 2) sum += __shfl_xor_sync(~0u, sum, other);
    if (threadIdx.x % 32 == 0) out[THREAD / 32] = sum;
}
#endif

KERNEL(product) {
    __shared__ float across[16][16], down[16][16];
    int x = threadIdx.x % 16, y = threadIdx.x / 16, column = blockIdx.x % (n / 16) * 16 + x, row = blockIdx.x / (n / 16) * 16 + y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        across[y][x] = in[row * n + start + x], down[y][x] = in[(n + start + y) * n + column];
        __syncthreads();
        for (int at = 0; at < 16; at++) sum += across[y][at] * down[at][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

KERNEL(empty) {}

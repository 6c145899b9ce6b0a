// Thrust, CUB, cooperative groups, libcu++, tensor cores, virtual calls and the device's heap.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <mma.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <cstdio>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;
constexpr int SIZE = 50000;

__global__ void scatter(int *data) {
    for (unsigned i = threadIdx.x; i < SIZE; i += blockDim.x) data[i] = i * 2654435761u >> 12;
}

__global__ void sum_twice(const int *data, int *out) {
    auto grid = cg::this_grid();
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    int sum = cg::reduce(tile, data[grid.thread_rank()] % 100, cg::plus<int>());
    if (tile.thread_rank() == 0) cuda::atomic_ref<int, cuda::thread_scope_device>(out[0]).fetch_add(sum);
    grid.sync();
    if (grid.thread_rank() == 0) out[1] = 2 * out[0];
}

// A tile of several warps meets in the shared memory that hardware reserves.
__global__ void sum_wide(const int *data, int *out) {
    __shared__ __align__(16) int few[40];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, few, data, sizeof few);
    cg::wait(block);
    auto tile = cg::tiled_partition<64>(block);
    int sum = cg::reduce(tile, few[threadIdx.x % 40] % 100, cg::plus<int>());
    if (threadIdx.x == 100) out[4] = sum;
}

__global__ void pass_on(int *out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int box[64];
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    box[threadIdx.x] = 3 * threadIdx.x;
    barrier.arrive_and_wait();
    if (threadIdx.x == 0) out[2] = box[63];
}

__global__ void multiply(int *out) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half in[256];
    __shared__ __align__(32) float product[256];
    for (int i = threadIdx.x; i < 256; i += 32) in[i] = i % 7;
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 1);
    load_matrix_sync(a, in, 16);
    load_matrix_sync(b, in, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(product, c, 16, mem_row_major);
    __syncwarp();
    if (threadIdx.x == 0) out[3] = product[37];
}

struct Shape {
    __device__ virtual int sides() const { return 0; }
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    __device__ int sides() const override { return 4; }
};

__global__ void call(int *out) {
    Shape *shape = out[0] ? new Square : new Shape;
    printf("sides: %d\n", shape->sides());
    delete shape;
}

struct Near {
    __host__ __device__ bool operator()(int a, int b) const { return a / 64 == b / 64; }
};

// CUB's calls are made twice: for the size of their scratch memory, and with it.
template <class Work> void with_scratch(Work work) {
    size_t size = 0;
    work(nullptr, size);
    thrust::device_vector<char> scratch(size);
    work(scratch.data().get(), size);
    cudaDeviceSynchronize();
}

int main() {
    thrust::device_vector<int> data(SIZE), sorted(SIZE), small(16);
    int *in = data.data().get(), *out = sorted.data().get(), *few = small.data().get();
    scatter<<<1, 256>>>(in);
    with_scratch([&](void *at, size_t &size) { cub::DeviceRadixSort::SortKeys(at, size, in, out, SIZE); });
    printf("CUB's sort: %d %d\n", (int)sorted[1], (int)sorted[SIZE / 2]);
    with_scratch([&](void *at, size_t &size) { cub::DeviceScan::InclusiveScan(at, size, in, out, cuda::std::bit_xor<int>(), SIZE); });
    printf("CUB's scan: %d\n", (int)sorted[SIZE - 1]);
    with_scratch([&](void *at, size_t &size) { cub::DeviceHistogram::HistogramEven(at, size, in, few, 17, 0, 1 << 20, SIZE); });
    printf("CUB's histogram: %d %d\n", (int)small[0], (int)small[15]);

    thrust::fill(small.begin(), small.end(), 0);
    void *arguments[] = {&in, &few};
    cudaLaunchCooperativeKernel((void *)sum_twice, 8, 128, arguments);
    pass_on<<<1, 64>>>(few);
    multiply<<<1, 32>>>(few);
    printf("groups: %d, barrier: %d, product: %d\n", (int)small[1], (int)small[2], (int)small[3]);
    sum_wide<<<1, 128>>>(in, few);
    cudaFuncAttributes wide;
    cudaFuncGetAttributes(&wide, sum_wide);
    printf("a wide tile: %d, with %zu bytes of shared memory\n", (int)small[4], wide.sharedSizeBytes);
    call<<<1, 1>>>(few);

    // Their results reach the host as structures with padding.
    auto [least, most] = thrust::minmax_element(data.begin(), data.end());
    printf("Thrust's searches: %td %td\n", most - least, thrust::find(data.begin(), data.end(), (int)data[99]) - data.begin());

    thrust::sort(data.begin(), data.end(), thrust::greater<int>());
    printf("Thrust: %d %lld\n", (int)data[7], thrust::reduce(data.begin(), data.end(), 0ll));
    printf("in place: %td\n", thrust::unique(data.begin(), data.end(), Near()) - data.begin());
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}

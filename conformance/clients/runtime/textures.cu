// Arrays, texture and surface objects, and batched copies. With an argument, it prints each value in place of a hash.
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError()

constexpr int W = 5, H = 4, D = 3, N = 512;
static bool prints_all;
static float4 *out;

// Coordinates on both sides of the texture. Half are multiples of 1/8.
__device__ float place(int axis, bool is_normalized) {
    unsigned mixed = (threadIdx.x + 1) * 2654435761u >> (3 + 7 * axis);
    float at = threadIdx.x % 2 ? int(mixed % 128) / 8.f - 5 : int(mixed % 3001) / 211.f - 4;
    return is_normalized ? at / 4 : at;
}

template <class T> __global__ void sample(cudaTextureObject_t it, int dimensions, bool is_normalized, T *out) {
    float x = place(0, is_normalized), y = place(1, is_normalized), z = place(2, is_normalized);
    out[threadIdx.x] = dimensions == 1 ? tex1D<T>(it, x) : dimensions == 2 ? tex2D<T>(it, x, y) : tex3D<T>(it, x, y, z);
}

template <class T> __global__ void fetch(cudaTextureObject_t it, T *out) { out[threadIdx.x] = tex1Dfetch<T>(it, int(threadIdx.x) - 3); }

__global__ void turn(cudaSurfaceObject_t to, cudaSurfaceObject_t from, float4 *out) {
    int x = threadIdx.x % 8 - 1, y = threadIdx.x / 8 - 1;
    out[threadIdx.x] = surf2Dread<float4>(from, 16 * x, y, threadIdx.x % 2 ? cudaBoundaryModeClamp : cudaBoundaryModeZero);
    surf2Dwrite(make_float4(x, y, 2, 3), to, 16 * x, y, cudaBoundaryModeZero);
}

static void show(const char *name, int a, int b, int c, int count = N) {
    unsigned hash = 0;
    printf("%s %d %d %d: %s", name, a, b, c, cudaGetErrorName(cudaDeviceSynchronize()));
    for (unsigned *word = (unsigned *)out; word < (unsigned *)(out + count); word++) {
        hash = hash * 31 + *word;
        if (prints_all) printf(" %x", *word);
    }
    printf(" %08x\n", hash);
}

static std::vector<float> numbers() {
    std::vector<float> all(4 * W * H * D);
    for (size_t i = 0; i < all.size(); i++) all[i] = int((i + 1) * 2654435761u % 4294967296 >> 22) / 4.f - 100;
    return all;
}

static cudaResourceDesc array_of(cudaChannelFormatDesc format, int dimensions, const void *data, size_t texel) {
    cudaResourceDesc it = {};
    cudaMalloc3DArray(&it.res.array.array, &format, {W, dimensions > 1 ? H : 0ul, dimensions > 2 ? D : 0ul}, cudaArraySurfaceLoadStore);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {(void *)data, W * texel, W, H}, copy.dstArray = it.res.array.array, copy.kind = cudaMemcpyHostToDevice;
    copy.extent = {W, dimensions > 1 ? H : 1ul, dimensions > 2 ? D : 1ul};
    cudaMemcpy3D(&copy);
    return it;
}

static cudaTextureObject_t texture(cudaResourceDesc resource, int mode, int filter, int is_normalized, int read = 0) {
    cudaTextureDesc how = {};
    for (auto &each : how.addressMode) each = cudaTextureAddressMode(mode);
    how.filterMode = cudaTextureFilterMode(filter), how.normalizedCoords = is_normalized, how.readMode = cudaTextureReadMode(read);
    how.borderColor[0] = 0.5f, how.borderColor[3] = 0.25f;
    cudaTextureObject_t it = 0;
    if (cudaError_t error = cudaCreateTextureObject(&it, &resource, &how, nullptr)) printf("%s\n", cudaGetErrorName(error)), cudaGetLastError();
    return it;
}

static void floats() {
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        cudaResourceDesc array = array_of(cudaCreateChannelDesc<float4>(), dimensions, numbers().data(), 16);
        for (int how = 0; how < 16; how++) {
            cudaTextureObject_t it = texture(array, how % 4, how / 8, how / 4 % 2);
            sample<<<1, N>>>(it, dimensions, how / 4 % 2, out);
            show(how / 8 ? "linear" : "nearest", dimensions, how % 4, how / 4 % 2);
            cudaDestroyTextureObject(it);
        }
        cudaFreeArray(array.res.array.array);
    }
}

static void formats() {
    const cudaChannelFormatDesc all[] = {
        cudaCreateChannelDesc<uchar4>(), cudaCreateChannelDesc<char2>(), cudaCreateChannelDesc<unsigned short>(),
        cudaCreateChannelDesc<short4>(), cudaCreateChannelDesc<int>(),   cudaCreateChannelDescHalf2(), cudaCreateChannelDesc<float>(),
    };
    std::vector<unsigned> words(W * H * 2);
    for (size_t i = 0; i < words.size(); i++) words[i] = i == 1 ? 0x80008080 : (i + 1) * 2654435761u & 0xbfffbfff;
    for (int format = 0; format < 7; format++) {
        auto &each = all[format];
        cudaResourceDesc array = array_of(each, 2, words.data(), (each.x + each.y + each.z + each.w) / 8);
        for (int how = 0; how < 4; how++)
            if (cudaTextureObject_t it = texture(array, cudaAddressModeBorder, how / 2, 0, how % 2)) {
                if (how % 2 || each.f == cudaChannelFormatKindFloat) sample<<<1, N>>>(it, 2, false, out);
                else sample<<<1, N>>>(it, 2, false, (uint4 *)out);
                // Blends of these can differ from the simulator's in the last bits.
                if (how < 2 || !(format == 1 || format > 4)) show("format", format, how / 2, how % 2);
                cudaDestroyTextureObject(it);
            }
        cudaFreeArray(array.res.array.array);
    }
}

static void plain_memory() {
    cudaResourceDesc it = {cudaResourceTypePitch2D};
    auto &rows = it.res.pitch2D;
    cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 16 * W, H);
    cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, numbers().data(), 16 * W, 16 * W, H, cudaMemcpyHostToDevice);
    rows.desc = cudaCreateChannelDesc<float4>(), rows.width = W, rows.height = H;
    cudaTextureObject_t pitched = texture(it, cudaAddressModeClamp, 0, 0);
    sample<<<1, N>>>(pitched, 2, false, out);
    show("pitched", 0, 0, 0);
    it.resType = cudaResourceTypeLinear, it.res.linear.sizeInBytes = 16 * W;
    cudaTextureObject_t linear = texture(it, cudaAddressModeClamp, 0, 0);
    fetch<<<1, 12>>>(linear, out);
    show("fetched", 0, 0, 0, 12);
    cudaDestroyTextureObject(pitched), cudaDestroyTextureObject(linear), cudaFree(rows.devPtr);
}

static void surfaces() {
    cudaResourceDesc arrays[2];
    cudaSurfaceObject_t objects[2];
    for (int i : {0, 1}) arrays[i] = array_of(cudaCreateChannelDesc<float4>(), 2, numbers().data(), 16), cudaCreateSurfaceObject(objects + i, arrays + i);
    turn<<<1, 48>>>(objects[0], objects[1], out);
    show("surface read", 0, 0, 0, 48);
    cudaMemcpy2DArrayToArray(arrays[1].res.array.array, 16, 1, arrays[0].res.array.array, 0, 0, 32, 2);
    cudaMemcpy2DToArray(arrays[1].res.array.array, 0, 3, numbers().data(), 16, 16, 1, cudaMemcpyHostToDevice);
    cudaMemcpy2DFromArray(out, 16 * W, arrays[1].res.array.array, 0, 0, 16 * W, H, cudaMemcpyDefault);
    show("surface written", 0, 0, 0, W * H);
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    SHOW(cudaArrayGetInfo(&format, &extent, &flags, arrays[0].res.array.array));
    printf("%d %d %d, %zu %zu %zu, %u\n", format.x, format.w, format.f, extent.width, extent.height, extent.depth, flags);
    for (int i : {0, 1}) cudaDestroySurfaceObject(objects[i]), cudaFreeArray(arrays[i].res.array.array);
    cudaArray_t array;
    format = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
    SHOW(cudaMallocArray(&array, &format, 4, 4));
    SHOW(cudaFreeArray(nullptr));
}

static void batches() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    std::vector<float> data = numbers();
    void *targets[] = {out, out + 2};
    const void *sources[] = {data.data(), data.data() + 40};
    size_t sizes[] = {32, 16}, first = 0;
    cudaMemcpyAttributes how = {cudaMemcpySrcAccessOrderDuringApiCall};
    SHOW(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &how, &first, 1, stream));
    show("batch", 0, 0, 0, 3);
    cudaStreamDestroy(stream);
}

int main(int argc, char **) {
    prints_all = argc > 1;
    cudaMallocManaged(&out, N * sizeof *out);
    floats(), formats(), plain_memory(), surfaces(), batches();
    cudaFree(out);
}

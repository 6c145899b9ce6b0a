// Layered and cube textures, gathers, and layered surfaces. With an argument, it prints each value in place of a hash.
#include <cstdio>
#include <vector>

constexpr int W = 4, LAYERS = 12, N = 256;
static bool prints_all;
static float4 *out;

// Half are multiples of 1/4, so that directions meet the edges of a cube.
__device__ float place(int axis) {
    unsigned mixed = (threadIdx.x + 1) * 2654435761u >> (3 + 7 * axis);
    return threadIdx.x % 2 ? int(mixed % 16) / 4.f - 1.875f : int(mixed % 3001) / 701.f - 2;
}

__global__ void sample(cudaTextureObject_t it, int shape, float scale, float4 *out) {
    float x = place(0), y = place(1), z = place(2), u = (x + 1.5f) * scale, v = (y + 1.5f) * scale;
    int layer = threadIdx.x % LAYERS;
    out[threadIdx.x] = shape == 0   ? tex1DLayered<float4>(it, u, layer)
                       : shape == 1 ? tex2DLayered<float4>(it, u, v, layer)
                       : shape == 2 ? texCubemap<float4>(it, x, y, z)
                       : shape == 3 ? texCubemapLayered<float4>(it, x, y, z, threadIdx.x / 2 % 2)
                       : threadIdx.x % 3 ? tex2Dgather<float4>(it, u, v, 0) : tex2Dgather<float4>(it, u, v, 2);
}

__global__ void turn(cudaSurfaceObject_t it, int shape, float4 *out) {
    int x = threadIdx.x % W * 16, y = threadIdx.x / W % W, layer = threadIdx.x / W / W;
    if (shape == 0 && y == 0) surf1DLayeredwrite(make_float4(x, y, layer, 1), it, x, layer);
    if (shape == 1) surf2DLayeredwrite(make_float4(x, y, layer, 2), it, x, y, layer);
    __syncthreads();
    auto mode = threadIdx.x % 2 ? cudaBoundaryModeClamp : cudaBoundaryModeZero;
    out[threadIdx.x] = shape == 0   ? surf1DLayeredread<float4>(it, x + 16, min(layer + y, LAYERS - 1), mode)
                       : shape == 1 ? surf2DLayeredread<float4>(it, x, y + 1, layer + 1, mode)
                       : shape == 2 ? surfCubemapread<float4>(it, x, y, layer % 6)
                                    : surfCubemapLayeredread<float4>(it, x, y, layer);
}

static void show(const char *name, int shape, int how, int count) {
    unsigned hash = 0;
    printf("%s %d %d: %s", name, shape, how, cudaGetErrorName(cudaDeviceSynchronize()));
    for (float *value = &out->x; value < &out[count].x; value++) {
        hash = hash * 31 + int(*value * 256);
        if (prints_all) printf(" %g", *value);
    }
    printf(" %08x\n", hash);
}

int main(int argc, char **) {
    prints_all = argc > 1;
    cudaMallocManaged(&out, N * sizeof *out);
    std::vector<float4> texels;
    for (int i = 0; i < W * W * LAYERS; i++) texels.push_back(make_float4(i, i % W, i / W % W, i / W / W));
    const unsigned kinds[] = {cudaArrayLayered, cudaArrayLayered, cudaArrayCubemap, cudaArrayCubemap | cudaArrayLayered, cudaArrayTextureGather};
    for (int shape = 0; shape < 5; shape++) {
        size_t height = shape ? W : 0, depth = shape == 2 ? 6 : shape == 4 ? 0 : LAYERS;
        cudaResourceDesc array = {};
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
        cudaMalloc3DArray(&array.res.array.array, &format, {W, height, depth}, kinds[shape] | cudaArraySurfaceLoadStore);
        cudaMemcpy3DParms copy = {};
        copy.extent = {W, height ? height : 1, depth ? depth : 1};
        copy.srcPtr = {texels.data(), W * 16, W, copy.extent.height}, copy.dstArray = array.res.array.array, copy.kind = cudaMemcpyDefault;
        cudaMemcpy3D(&copy);
        for (int how = 0; how < 16; how++) {
            cudaTextureDesc settings = {};
            for (auto &each : settings.addressMode) each = cudaTextureAddressMode(how % 4);
            settings.normalizedCoords = how / 4 % 2, settings.filterMode = cudaTextureFilterMode(how / 8);
            cudaTextureObject_t it;
            cudaCreateTextureObject(&it, &array, &settings, nullptr);
            sample<<<1, N>>>(it, shape, settings.normalizedCoords ? 0.5f : 2, out);
            show("texture", shape, how, N);
            cudaDestroyTextureObject(it);
        }
        if (shape < 4) {
            cudaSurfaceObject_t it;
            cudaCreateSurfaceObject(&it, &array);
            turn<<<1, W * W * 10>>>(it, shape, out);
            show("surface", shape, 0, W * W * 10);
            cudaDestroySurfaceObject(it);
        }
        cudaFreeArray(array.res.array.array);
    }
    cudaFree(out);
}

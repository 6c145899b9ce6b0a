#include <cuda_runtime.h>

extern __device__ int offset;
__device__ int square(int);

__global__ void fill(int *out) { out[threadIdx.x] = square(threadIdx.x); }

const char *squares(int *out, int count, int added) {
    int *device;
    cudaMalloc(&device, count * sizeof *out);
    cudaMemcpyToSymbol(offset, &added, sizeof added);
    fill<<<1, count>>>(device);
    cudaMemcpy(out, device, count * sizeof *out, cudaMemcpyDeviceToHost);
    cudaFree(device);
    return cudaGetErrorName(cudaGetLastError());
}

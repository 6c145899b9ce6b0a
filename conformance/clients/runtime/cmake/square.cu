__device__ int offset = 1;

__device__ int square(int x) { return x * x + offset; }

// Prints `name<TAB>figure` for each measurement of `drygpu-benchmarks kernels`, on whichever CUDA driver it finds.
// With the side of `works.h` as an argument, it times the kernels beside their loops.
#include <sys/resource.h>

#include <map>
#include <string>

#include "kernels.cuh"
#include "works.h"

#define OK(call) if (cudaError_t error = call) fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(error)), exit(1)
#define NAMED(kernel) {#kernel, kernel}
constexpr int M = 1 << 20;

using Kernel = void (*)(const float *, float *, int);
const std::map<std::string, Kernel> kernels = {
    NAMED(blend), NAMED(stencil), NAMED(transpose), NAMED(scan), NAMED(gather), NAMED(product), NAMED(rows),
};

double peak_mebibytes() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024.0;
}

float *on_device(const std::vector<float> &values) {
    float *data;
    OK(cudaMalloc(&data, 4 * values.size()));
    OK(cudaMemcpy(data, values.data(), 4 * values.size(), cudaMemcpyDefault));
    return data;
}

double launch_seconds(int rounds, Kernel kernel, int blocks, const float *in, float *out, int n) {
    return best_seconds(rounds, [&] {
        kernel<<<blocks, 256>>>(in, out, n);
        OK(cudaDeviceSynchronize());
    });
}

void compare(const Work &work) {
    beside_its_loop(work, [&](const std::vector<float> &input, std::vector<float> &output) {
        float *in = on_device(input), *out = on_device(output);
        double seconds = launch_seconds(5, kernels.at(work.name), work.blocks, in, out, work.n);
        OK(cudaMemcpy(output.data(), out, 4 * output.size(), cudaMemcpyDefault));
        cudaFree(in), cudaFree(out);
        return seconds;
    });
}

void grids() {
    std::vector<float> zeros(40 * M);
    float *in = on_device(zeros), *out = on_device(zeros);
    double before = peak_mebibytes(), small = launch_seconds(3, blend, 2 * M / 256, in, out, 2 * M);
    printf("Time of ten times the grid (×)\t%g\n", launch_seconds(3, blend, 20 * M / 256, in, out, 20 * M) / small);
    printf("Memory for the checks of a launch that touches 240 MiB (MiB)\t%g\n", peak_mebibytes() - before);
    cudaFree(in), cudaFree(out);
}

void launches() {
    auto seconds = [](int count) { return best_seconds(3, [&] { EACH(i, 0, count) launch_seconds(1, empty, 1, 0, 0, 0); }); };
    double few = seconds(5000), before = peak_mebibytes();
    printf("An empty kernel, launch and wait (µs)\t%g\n", few / 5000 * 1e6);
    printf("Time of ten times the launches (×)\t%g\n", seconds(50000) / few);
    printf("Memory that those launches add (MiB)\t%g\n", peak_mebibytes() - before);
}

void large_module() {
    std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
    for (int kernel = 0; text.size() < 5'000'000; kernel++) {
        text += ".visible .entry k" + std::to_string(kernel) + "(.param .u64 p) {\n.reg .u32 a; .reg .u64 b;\nmov.u32 a, %tid.x;\n";
        EACH(i, 0, 200) text += "mad.lo.u32 a, a, a, " + std::to_string(kernel + i) + ";\n";
        text += "ld.param.u64 b, [p];\nst.u32 [b], a;\nret;\n}\n";
    }
    float *out = on_device({0});
    void *arguments[] = {&out};
    cudaLibrary_t library;
    cudaKernel_t kernel;
    printf("Loading 5 MB of PTX, and the first launch (ms)\t%g\n", 1e3 * best_seconds(1, [&] {
        OK(cudaLibraryLoadData(&library, text.c_str(), 0, 0, 0, 0, 0, 0));
        OK(cudaLibraryGetKernel(&kernel, library, "k7"));
        OK(cudaLaunchKernel(kernel, 1, 1, arguments));
        OK(cudaDeviceSynchronize());
    }));
    cudaLibraryUnload(library), cudaFree(out);
}

// The peak of memory only rises, so what needs little comes first.
int main(int argc, char **argv) {
    if (argc == 1) launches(), large_module(), grids();
    else for (const Work &work : works(atoi(argv[1]))) compare(work);
}

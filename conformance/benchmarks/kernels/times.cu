// Prints `name<TAB>figure` for each measurement of `drygpu-benchmarks kernels`, on whichever driver it finds.
// With an argument they are the kernels' ratios to their loops. All values are small whole numbers, so every sum is exact.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "kernels.cuh"

#define OK(call) if (cudaError_t error = call) fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(error)), exit(1)
#define LOOP(name) #name, name, [](const float *in, float *out, int n)
#define EACH(i, from, to) for (int i = from; i < to; i++)
constexpr int M = 1 << 20;

struct Work {
    int n, blocks, inputs, outputs;
    const char *name;
    void (*kernel)(const float *, float *, int), (*loop)(const float *, float *, int);
};

const Work works[] = {
    {4 * M, 4 * M / 256, 8 * M, 4 * M, LOOP(blend) { EACH(i, 0, n) out[i] = 3 * in[i] - in[n + i]; }},
    {2048, 4 * M / 256, 4 * M, 4 * M, LOOP(stencil) {
        EACH(y, 1, n - 1) EACH(i, y * n + 1, y * n + n - 1) out[i] = in[i - n] + in[i - 1] + in[i + 1] + in[i + n] - 4 * in[i];
    }},
    {2048, 4096, 4 * M, 4 * M, LOOP(transpose) { EACH(y, 0, n) EACH(x, 0, n) out[x * n + y] = in[y * n + x]; }},
    {M, M / 256, M, M, LOOP(scan) { EACH(i, 0, n) out[i] = (i % 256 ? out[i - 1] : 0) + in[i]; }},
    {M, M / 256, M, M, LOOP(gather) { EACH(i, 0, n) out[i] = in[i * 40503u & (n - 1)]; }},
    {2048, 256, 4 * M + 2048, 2048, LOOP(rows) {
        EACH(y, 0, n) {
            float sum = 0;
            EACH(x, 0, n) sum += in[y * n + x] * in[n * n + x];
            out[y] = sum;
        }
    }},
    {256, 256, 2 << 16, 1 << 16, LOOP(product) {
        EACH(y, 0, n) EACH(x, 0, n) out[y * n + x] = 0;
        EACH(y, 0, n) EACH(k, 0, n) EACH(x, 0, n) out[y * n + x] += in[y * n + k] * in[(n + k) * n + x];
    }},
};

template <class Do> double best_seconds(int rounds, Do work) {
    double best = 1e9;
    EACH(round, 0, rounds) {
        auto start = std::chrono::steady_clock::now();
        work();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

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

double launch_seconds(int rounds, decltype(Work::kernel) kernel, int blocks, const float *in, float *out, int n) {
    return best_seconds(rounds, [&] {
        kernel<<<blocks, 256>>>(in, out, n);
        OK(cudaDeviceSynchronize());
    });
}

void beside_its_loop(const Work &work) {
    std::vector<float> input(work.inputs), wanted(work.outputs), got(work.outputs);
    EACH(i, 0, work.inputs) input[i] = i * 2654435761u >> 30;
    float *in = on_device(input), *out = on_device(got);
    double launch = launch_seconds(3, work.kernel, work.blocks, in, out, work.n);
    double loop = best_seconds(3, [&] { work.loop(input.data(), wanted.data(), work.n); });
    OK(cudaMemcpy(got.data(), out, 4 * got.size(), cudaMemcpyDefault));
    if (got != wanted) fprintf(stderr, "%s gives wrong values\n", work.name), exit(1);
    printf("%s\t%g\n", work.name, launch / loop);
    cudaFree(in), cudaFree(out);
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
int main(int argc, char **) {
    if (argc == 1) launches(), large_module(), grids();
    else for (const Work &work : works) beside_its_loop(work);
}

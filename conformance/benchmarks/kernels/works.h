// The work of each kernel as a plain loop, and how the two are compared. All values are small whole numbers, so every sum is exact.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define LOOP(name) #name, [](const float *in, float *out, int n)
#define EACH(i, from, to) for (int i = from; i < to; i++)

struct Work {
    int n, blocks, inputs, outputs;
    const char *name;
    void (*loop)(const float *, float *, int);
};

// Most have `side` times `side` values. It is a power of two from 128 on.
inline std::vector<Work> works(int side) {
    int all = side * side, part = all / 4, tiles = all / 64;
    return {
        {all, all / 256, 2 * all, all, LOOP(blend) { EACH(i, 0, n) out[i] = 3 * in[i] - in[n + i]; }},
        {side, all / 256, all, all, LOOP(stencil) {
            EACH(y, 1, n - 1) EACH(i, y * n + 1, y * n + n - 1) out[i] = in[i - n] + in[i - 1] + in[i + 1] + in[i + n] - 4 * in[i];
        }},
        {side, all / 1024, all, all, LOOP(transpose) { EACH(y, 0, n) EACH(x, 0, n) out[x * n + y] = in[y * n + x]; }},
        {part, part / 256, part, part, LOOP(scan) { EACH(i, 0, n) out[i] = (i % 256 ? out[i - 1] : 0) + in[i]; }},
        {part, part / 256, part, part, LOOP(gather) { EACH(i, 0, n) out[i] = in[i * 40503u & (n - 1)]; }},
        {side / 8, tiles / 256, 2 * tiles, tiles, LOOP(product) {
            EACH(y, 0, n) EACH(x, 0, n) out[y * n + x] = 0;
            EACH(y, 0, n) EACH(k, 0, n) EACH(x, 0, n) out[y * n + x] += in[y * n + k] * in[(n + k) * n + x];
        }},
        {side, side / 8, all + side, side, LOOP(rows) {
            EACH(y, 0, n) {
                float sum = 0;
                EACH(x, 0, n) sum += in[y * n + x] * in[n * n + x];
                out[y] = sum;
            }
        }},
    };
}

template <class Do> double best_seconds(int rounds, Do work) {
    double best = 1e9;
    EACH(round, 0, rounds) {
        auto start = std::chrono::steady_clock::now();
        work();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

// Prints the kernel's name, its seconds and those of its loop. `time` takes the input and the output, and gives the first.
template <class Time> void beside_its_loop(const Work &work, Time time) {
    std::vector<float> input(work.inputs), wanted(work.outputs), got(work.outputs);
    EACH(i, 0, work.inputs) input[i] = i * 2654435761u >> 30;
    double launch = time(input, got), loop = best_seconds(5, [&] { work.loop(input.data(), wanted.data(), work.n); });
    if (got != wanted) fprintf(stderr, "%s gives wrong values\n", work.name), exit(1);
    printf("%s\t%g\t%g\n", work.name, launch, loop);
}

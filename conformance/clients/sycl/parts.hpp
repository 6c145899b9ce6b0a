// What the programs share. Each has named parts, and runs those on its command line, or else all.
#pragma once
#include <sycl/sycl.hpp>

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

using Part = std::pair<const char *, void (*)(sycl::queue &)>;

// Shared memory that starts as `value(index)`, and is freed with its owner.
template <class T> struct Shared {
    sycl::queue queue;
    size_t size;
    T *data;
    template <class F> Shared(sycl::queue &q, size_t n, F value) : queue(q), size(n), data(sycl::malloc_shared<T>(n, q)) {
        for (size_t i = 0; i < n; i++) data[i] = T(value(i));
    }
    Shared(sycl::queue &q, size_t n) : Shared(q, n, [](size_t) { return 0; }) {}
    ~Shared() { sycl::free(data, queue); }
};

// Prints a hash of the bytes, so that any difference shows.
template <class T> void show(const char *name, const T *values, size_t count) {
    unsigned long long hash = 14695981039346656037u;
    for (size_t i = 0; i < count * sizeof(T); i++) hash = (hash ^ ((const unsigned char *)values)[i]) * 1099511628211u;
    std::printf("%s: %zu values, %016llx\n", name, count, hash);
}

template <class T> void show(const char *name, Shared<T> &it) {
    it.queue.wait_and_throw();
    show(name, it.data, it.size);
}

inline int run(int argc, char **argv, const std::vector<Part> &parts) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    sycl::queue queue{sycl::property::queue::in_order{}};
    for (auto &[name, part] : parts) {
        if (argc > 1 && std::find(argv + 1, argv + argc, std::string(name)) == argv + argc) continue;
        std::printf("== %s\n", name);
        part(queue);
    }
    return 0;
}

// Kernels with one bug each. With FIXED in the environment, each is its correct twin.
#include "parts.hpp"

using namespace sycl;

static const bool is_fixed = std::getenv("FIXED");

static void past_the_end(queue &q) {
    Shared<int> out(q, 100);
    q.parallel_for(nd_range<1>(128, 64), [p = out.data, n = is_fixed ? 100u : 101u](nd_item<1> it) {
        if (it.get_global_id(0) < n) p[it.get_global_id(0)] = 1;
    }).wait();
}

static void missing_barrier(queue &q) {
    Shared<int> out(q, 64);
    q.submit([&](handler &h) {
        local_accessor<int> tile(64, h);
        h.parallel_for(nd_range<1>(64, 64), [=, p = out.data, waits = is_fixed](nd_item<1> it) {
            size_t i = it.get_local_id(0);
            tile[i] = i;
            if (waits) group_barrier(it.get_group());
            p[i] = tile[63 - i];
        });
    }).wait();
}

static void lost_update(queue &q) {
    Shared<int> out(q, 1);
    q.parallel_for(nd_range<1>(128, 32), [p = out.data, is_atomic = is_fixed](nd_item<1> it) {
        if (it.get_local_id(0) != 0) return;
        if (is_atomic) atomic_ref<int, memory_order::relaxed, memory_scope::device>(*p)++;
        else ++*p;
    }).wait();
}

static void short_local(queue &q) {
    Shared<int> out(q, 32);
    q.submit([&](handler &h) {
        local_accessor<int> tile(is_fixed ? 32 : 31, h);
        h.parallel_for(nd_range<1>(32, 32), [=, p = out.data](nd_item<1> it) {
            tile[it.get_local_id(0)] = 1;
            group_barrier(it.get_group());
            p[it.get_local_id(0)] = tile[0];
        });
    }).wait();
}

static void unwritten_local(queue &q) {
    Shared<int> out(q, 32);
    q.submit([&](handler &h) {
        local_accessor<int> tile(32, h);
        h.parallel_for(nd_range<1>(32, 32), [=, p = out.data, n = is_fixed ? 32u : 16u](nd_item<1> it) {
            size_t i = it.get_local_id(0);
            if (i < n) tile[i] = i;
            group_barrier(it.get_group());
            if (tile[31 - i] > 3) p[i] = 1;
        });
    }).wait();
}

static void barrier_for_some(queue &q) {
    Shared<int> out(q, 64);
    q.parallel_for(nd_range<1>(64, 64), [p = out.data, n = is_fixed ? 64u : 40u](nd_item<1> it) {
        if (it.get_local_id(0) < n) group_barrier(it.get_group());
        p[it.get_local_id(0)] = 1;
    }).wait();
}

static void unordered_kernels(queue &q) {
    queue any_order(q.get_context(), q.get_device());
    Shared<int> out(q, 64);
    event first = any_order.parallel_for(64, [p = out.data](id<1> i) { p[i] = i; });
    any_order.parallel_for(64, is_fixed ? first : event(), [p = out.data](id<1> i) { p[i] *= 2; });
    any_order.wait();
}

static void freed_memory(queue &q) {
    int *p = malloc_device<int>(8, q);
    if (!is_fixed) free(p, q);
    q.single_task([=] { *p = 1; }).wait();
    if (is_fixed) free(p, q);
}

static void failed_assertion(queue &q) {
    q.parallel_for(4, [n = is_fixed ? 4u : 3u](id<1> i) { assert(i[0] < n); }).wait();
}

int main(int argc, char **argv) try {
    return run(argc, argv, {
        {"past-the-end", past_the_end}, {"missing-barrier", missing_barrier}, {"lost-update", lost_update},
        {"short-local", short_local}, {"unwritten-local", unwritten_local}, {"barrier-for-some", barrier_for_some},
        {"unordered-kernels", unordered_kernels}, {"freed-memory", freed_memory}, {"failed-assertion", failed_assertion},
    });
} catch (const sycl::exception &) {
    std::puts("the runtime threw");
}

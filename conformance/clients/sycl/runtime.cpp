// What the runtime does with several GPUs, and the driver's further calls. Each part checks its own results.
#include "parts.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

using namespace sycl;
namespace oneapi = sycl::ext::oneapi::experimental;

static void expect(const char *what, bool holds) {
    std::printf("%s: %s\n", what, holds ? "right" : "WRONG");
}

static void moving_buffer(queue &q) {
    auto gpus = q.get_device().get_platform().get_devices();
    context both(gpus);
    queue queues[] = {{both, gpus[0]}, {both, gpus[1]}, {context(gpus[1]), gpus[1]}, {context(gpus[0]), gpus[0]}};
    std::vector<int> data(1000, 1);
    {
        buffer<int> it(data);
        for (queue &each : queues)
            each.submit([&](handler &h) { h.parallel_for(1000, [a = accessor(it, h)](id<1> i) { a[i] = 2 * a[i] + i; }); });
    }
    expect("after four kernels", data[0] == 16 && data[999] == 16 + 15 * 999);
}

static void peers(queue &q) {
    auto gpus = q.get_device().get_platform().get_devices();
    queue near(q.get_context(), gpus[0]), far(q.get_context(), gpus[1]);
    gpus[0].ext_oneapi_enable_peer_access(gpus[1]);
    int *theirs = malloc_device<int>(64, far), *result = malloc_host<int>(1, near);
    far.parallel_for(64, [=](id<1> i) { theirs[i] = i; }).wait();
    near.single_task([=] { *result = theirs[63] + theirs[1]; }).wait();
    expect("a peer's memory", *result == 64);
    free(theirs, far), free(result, near);
}

static void timing(queue &q) {
    queue timed(q.get_context(), q.get_device(), property::queue::enable_profiling{});
    Shared<int> out(timed, 64);
    event done = timed.parallel_for(64, [p = out.data](id<1> i) { p[i] = i; });
    using namespace info::event_profiling;
    auto submitted = done.get_profiling_info<command_submit>(), started = done.get_profiling_info<command_start>();
    expect("times in order", submitted <= started && started < done.get_profiling_info<command_end>());
    timed.wait();
}

static void batches(queue &q) {
    queue batched(q.get_context(), q.get_device(), ext::intel::property::queue::no_immediate_command_list{});
    Shared<int> out(batched, 64);
    event last;
    for (int round = 0; round < 20; round++) last = batched.parallel_for(64, last, [p = out.data](id<1> i) { p[i] += i; });
    batched.wait();
    expect("regular lists", out.data[63] == 20 * 63);
}

static void graphs(queue &q) {
    Shared<int> out(q, 64);
    oneapi::command_graph graph(q.get_context(), q.get_device());
    graph.begin_recording(q);
    q.parallel_for(64, [p = out.data](id<1> i) { p[i] += i; });
    q.single_task([p = out.data] { p[0] = p[63]; });
    graph.end_recording();
    auto runnable = graph.finalize();
    for (int round = 0; round < 3; round++) q.ext_oneapi_graph(runnable);
    q.wait();
    expect("three runs of a graph", out.data[0] == 3 * 63);
}

static void virtual_memory(queue &q) {
    size_t page = oneapi::get_mem_granularity(q.get_device(), q.get_context());
    uintptr_t start = oneapi::reserve_virtual_mem(2 * page, q.get_context());
    oneapi::physical_mem memory(q, page);
    int *first = (int *)memory.map(start, page, oneapi::address_access_mode::read_write), seen = 0;
    q.single_task([=] { first[5] = 55; }).wait();
    oneapi::unmap(first, page, q.get_context());
    int *second = (int *)memory.map(start + page, page, oneapi::address_access_mode::read);
    q.copy(second + 5, &seen, 1).wait();
    oneapi::unmap(second, page, q.get_context());
    oneapi::free_virtual_mem(start, 2 * page, q.get_context());
    expect("bytes at another address", seen == 55);
}

class Together;
static void cooperation(queue &q) {
    Shared<int> out(q, 2 * 128);
    q.parallel_for<Together>(nd_range<1>(128, 32), oneapi::properties{oneapi::use_root_sync}, [p = out.data](nd_item<1> it) {
        size_t i = it.get_global_id(0);
        p[i] = i;
        group_barrier(it.ext_oneapi_get_root_group());
        p[128 + i] = p[127 - i];
    }).wait();
    expect("a barrier of all groups", out.data[128] == 127 && out.data[255] == 0);
}

class Bundled;
static void bundles(queue &q) {
    Shared<int> out(q, 16);
    auto input = get_kernel_bundle<bundle_state::input>(q.get_context(), {q.get_device()}, {get_kernel_id<Bundled>()});
    auto linked = link(compile(input));
    q.submit([&](handler &h) {
        h.use_kernel_bundle(linked);
        h.parallel_for<Bundled>(nd_range<1>(16, 8), [p = out.data](nd_item<1> it) [[sycl::reqd_work_group_size(8)]] { p[it.get_global_id(0)] = 3; });
    }).wait();
    kernel it = linked.get_kernel(get_kernel_id<Bundled>());
    auto sizes = it.get_info<info::kernel_device_specific::compile_work_group_size>(q.get_device());
    expect("compiled, linked and asked", out.data[15] == 3 && sizes.size() == 8);
}

static void later_frees(queue &q) {
    int *p = (int *)oneapi::async_malloc(q, usm::alloc::device, 256), seen = 0;
    q.single_task([=] { p[3] = 33; });
    q.copy(p + 3, &seen, 1);
    oneapi::async_free(q, p);
    q.wait();
    expect("memory in the queue's order", seen == 33);
}

// Intel's OpenCL runtime for the CPU cannot load this kernel, so the host gives the results to expect.
static void checked_products(queue &q) {
    auto both = [](size_t i) {
        unsigned long wide = 0x9e3779b97f4a7c15 >> i;
        unsigned narrow = wide >> 20;
        int overflows = __builtin_mul_overflow(narrow, unsigned(i), &narrow) + 2 * __builtin_mul_overflow(wide, wide >> 20, &wide);
        return (wide ^ narrow) * 4 + overflows;
    };
    Shared<unsigned long> out(q, 64), expected(q, 64, both);
    q.parallel_for(64, [=, p = out.data](id<1> i) { p[i] = both(i); }).wait();
    expect("products and their overflows", std::equal(out.data, out.data + 64, expected.data));
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        {"moving-buffer", moving_buffer}, {"peers", peers}, {"timing", timing}, {"batches", batches}, {"graphs", graphs},
        {"virtual-memory", virtual_memory}, {"cooperation", cooperation}, {"bundles", bundles}, {"later-frees", later_frees},
        {"checked-products", checked_products},
    });
}

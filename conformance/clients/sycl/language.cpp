// The kernel language. The output is the same on any device that is right.
// Each command is waited for: with two pending in one queue, Intel's runtime for the CPU now and then loses an event.
#include "parts.hpp"

#include <cmath>
#include <complex>

using namespace sycl;
namespace oneapi = sycl::ext::oneapi::experimental;

static unsigned mixed(size_t i) { return unsigned((i + 1) * 2654435761u) ^ unsigned(i >> 3); }

static void ranges(queue &q) {
    Shared<unsigned> out(q, 5 * 6 * 7), groups(q, 8 * 6 * 4), rounded(q, 1031);
    q.parallel_for(range<3>(5, 6, 7), [p = out.data](item<3> it) { p[it.get_linear_id()] = it[0] * 100 + it[1] * 10 + it[2]; }).wait();
    q.parallel_for(nd_range<3>({8, 6, 4}, {2, 3, 2}), [p = groups.data](nd_item<3> it) {
        p[it.get_global_linear_id()] = it.get_group_linear_id() << 16 | it.get_local_linear_id() << 8 | it.get_group_range(1);
    }).wait();
    q.parallel_for(1031, [p = rounded.data](id<1> i) { p[i] = i * i; });
    show("three dimensions", out), show("groups", groups), show("a prime size", rounded);
    q.submit([&](handler &h) { h.parallel_for(range<1>(9), id<1>(4), [p = out.data](item<1> it) { p[it[0]] = it.get_offset(0); }); }).wait();
    q.single_task([p = out.data] { p[0] = 77; }).wait();
    q.fill(out.data + 20, 0xabcdu, 9);
    show("offset, task and fill", out);
}

static void local_memory(queue &q) {
    Shared<int> a(q, 32 * 32, [](size_t i) { return mixed(i) % 9; }), c(q, 32 * 32), sums(q, 4);
    q.submit([&](handler &h) {
        local_accessor<int, 2> left({8, 8}, h), right({8, 8}, h);
        h.parallel_for(nd_range<2>({32, 32}, {8, 8}), [=, a = a.data, c = c.data](nd_item<2> it) {
            size_t y = it.get_local_id(0), x = it.get_local_id(1), row = it.get_global_id(0), column = it.get_global_id(1);
            int sum = 0;
            for (size_t k = 0; k < 32; k += 8) {
                left[y][x] = a[row * 32 + k + x], right[y][x] = a[(k + y) * 32 + column];
                group_barrier(it.get_group());
                for (int i = 0; i < 8; i++) sum += left[y][i] * right[i][x];
                it.barrier(access::fence_space::local_space);
            }
            c[row * 32 + column] = sum;
        });
    });
    show("tiled product", c);
    q.submit([&](handler &h) {
        h.parallel_for_work_group(range<1>(4), range<1>(16), [a = a.data, sums = sums.data](group<1> g) {
            int tile[16];
            g.parallel_for_work_item([&](h_item<1> it) { tile[it.get_local_id(0)] = a[it.get_global_id(0)]; });
            int sum = 0;
            for (int it : tile) sum += it;
            sums[g.get_group_id(0)] = sum;
        });
    });
    show("hierarchical", sums);
    q.submit([&](handler &h) {
        local_accessor<int> tile(64, h);
        h.parallel_for(nd_range<1>(128, 64), [=, a = a.data, c = c.data](nd_item<1> it) {
            auto from = address_space_cast<access::address_space::global_space, access::decorated::yes>(a + it.get_group(0));
            it.wait_for(it.async_work_group_copy(tile.get_multi_ptr<access::decorated::yes>(), from, 64, 3));
            c[it.get_global_id(0)] = tile[63 - it.get_local_id(0)];
        });
    });
    show("asynchronous copy", c);
}

static void groups(queue &q) {
    Shared<long> out(q, 200 * 10), in(q, 300, [](size_t i) { return mixed(i) % 1000; }), scanned(q, 300);
    q.parallel_for(nd_range<1>(200, 100), [p = out.data, in = in.data, scanned = scanned.data](nd_item<1> it) {
        auto g = it.get_group();
        long *o = p + 10 * it.get_global_id(0);
        int x = int(mixed(it.get_global_id(0)) % 201) - 100;
        o[0] = reduce_over_group(g, x, plus<>()), o[1] = reduce_over_group(g, float(x), minimum<>());
        o[2] = inclusive_scan_over_group(g, x, maximum<>()), o[3] = exclusive_scan_over_group(g, long(x), plus<>());
        o[4] = group_broadcast(g, x, 37), o[5] = any_of_group(g, x == 7) + 2 * all_of_group(g, x > -101) + 4 * none_of_group(g, x > 0);
        o[6] = reduce_over_group(g, unsigned(x), bit_xor<>()), o[7] = inclusive_scan_over_group(g, unsigned(x | 1), multiplies<>());
        o[8] = joint_reduce(g, in, in + 300, plus<>()), o[9] = reduce_over_group(g, double(x), plus<>());
        if (it.get_group(0) == 0) joint_exclusive_scan(g, in, in + 300, scanned, plus<>());
    });
    show("work-groups", out), show("joint scan", scanned);
}

template <int Size> static void sub_groups_of(queue &q) {
    Shared<int> out(q, 128 * 10);
    q.parallel_for(nd_range<1>(128, 64), [p = out.data](nd_item<1> it) [[sycl::reqd_sub_group_size(Size)]] {
        auto g = it.get_sub_group();
        int *o = p + 10 * it.get_global_id(0), x = mixed(it.get_global_id(0)) % 100, lane = g.get_local_linear_id();
        o[0] = lane | g.get_group_linear_id() << 8 | g.get_local_linear_range() << 16 | g.get_group_linear_range() << 24;
        o[1] = reduce_over_group(g, x, plus<>()), o[2] = exclusive_scan_over_group(g, x, plus<>());
        o[3] = select_from_group(g, x, (lane * 3 + 1) % Size), o[4] = permute_group_by_xor(g, x, 5);
        int left = shift_group_left(g, x, 2), right = shift_group_right(g, x, 3);
        o[5] = lane + 2 < Size ? left : 0, o[6] = lane >= 3 ? right : 0;
        o[7] = group_broadcast(g, x, 3), o[8] = any_of_group(g, x < 5);
        o[9] = ext::oneapi::group_ballot(g, x & 1).count();
        group_barrier(g);
    });
    show(("sub-groups of " + std::to_string(Size)).c_str(), out);
}

template <class T, access::address_space Space = access::address_space::global_space>
using Atomic = atomic_ref<T, memory_order::relaxed, memory_scope::device, Space>;

static void atomics(queue &q) {
    Shared<int> ints(q, 8), bins(q, 16);
    Shared<unsigned long> longs(q, 2);
    Shared<float> floats(q, 3);
    Shared<double> doubles(q, 1);
    q.submit([&](handler &h) {
        local_accessor<int> own(16, h);
        h.parallel_for(nd_range<1>(256, 64), [=, i = ints.data, l = longs.data, f = floats.data, d = doubles.data, bins = bins.data](nd_item<1> it) {
            int x = int(mixed(it.get_global_id(0)) % 201) - 100, t = it.get_local_id(0);
            Atomic<int>(i[0]) += x, Atomic<int>(i[1]).fetch_min(x), Atomic<int>(i[2]).fetch_max(x), Atomic<int>(i[3]) ^= x;
            Atomic<int>(i[4]) |= 1 << (x & 15), Atomic<int>(i[5])--;
            for (int seen = Atomic<int>(i[6]).load(); !Atomic<int>(i[6]).compare_exchange_weak(seen, seen + 3);) {}
            Atomic<unsigned long>(l[0]) += 1ul << 33, Atomic<unsigned long>(l[1]).fetch_max(x);
            Atomic<float>(f[0]) += x, Atomic<float>(f[1]).fetch_min(x), Atomic<float>(f[2]).fetch_max(x), Atomic<double>(d[0]) -= x;
            if (t < 16) own[t] = 0;
            group_barrier(it.get_group());
            Atomic<int, access::address_space::local_space>(own[x & 15])++;
            group_barrier(it.get_group());
            if (t < 16) Atomic<int>(bins[t]) += own[t];
        });
    });
    show("int", ints), show("long", longs), show("float", floats), show("double", doubles), show("histogram", bins);
}

static void reductions(queue &q) {
    Shared<long> sum(q, 1), most(q, 1), odd(q, 1);
    Shared<float> total(q, 1);
    q.parallel_for(range<1>(5000), reduction(sum.data, plus<>()), [](id<1> i, auto &s) { s += mixed(i); }).wait();
    q.parallel_for(nd_range<1>(1024, 128), reduction(most.data, maximum<>()), reduction(total.data, plus<>()),
                   [](nd_item<1> it, auto &m, auto &t) { m.combine(mixed(it.get_global_id(0))), t += it.get_local_id(0); }).wait();
    q.parallel_for(range<1>(777), reduction(odd.data, 0l, [](long a, long b) { return (a + b) % 1009; }),
                   [](id<1> i, auto &s) { s.combine(i); });
    show("sum", sum), show("maximum", most), show("float", total), show("own operation", odd);
}

static void integers(queue &q) {
    Shared<unsigned long> out(q, 64 * 20);
    q.parallel_for(64, [p = out.data](id<1> i) {
        auto *o = p + 20 * i[0];
        unsigned a = mixed(i), b = mixed(i + 99) >> i[0] % 32;
        int s = a, t = b | 1;
        unsigned long wide = (unsigned long)a << 29 ^ b;
        o[0] = clz(b) + 100 * ctz(b) + 10000 * popcount(a), o[1] = mul_hi(s, t), o[2] = mul_hi(wide, wide), o[3] = add_sat(s, t);
        o[4] = sub_sat(a, b), o[5] = rotate(a, b), o[6] = hadd(s, t), o[7] = rhadd(a, b), o[8] = abs_diff(a, b);
        o[9] = sycl::clamp(s, -1000, 1 << 30), o[10] = mad_sat(short(a), short(b), short(9)), o[11] = upsample(a, b);
        o[12] = s / t, o[13] = s % t, o[14] = wide / (b | 1), o[15] = mad24(s >> 9, t >> 9 & 255, 4), o[16] = (signed char)a >> (b & 7);
        o[17] = __builtin_bswap32(a), o[18] = bitselect(a, b, 0xff00ff00u);
        switch (a % 5) {
        case 0: o[19] = 11; break;
        case 1: o[19] = b; break;
        case 3: for (unsigned k = 0; k < a % 7; k++) o[19] += k * b;
        }
    });
    show("integers", out);
}

static void vectors(queue &q) {
    Shared<float> out(q, 32 * 16), in(q, 160, [](size_t i) { return int(mixed(i) % 64) - 32; });
    Shared<half> halves(q, 32 * 3);
    q.parallel_for(32, [p = out.data, in = in.data, h = halves.data](id<1> i) {
        auto global = [](float *it) { return address_space_cast<access::address_space::global_space, access::decorated::no>(it); };
        float4 a, b;
        a.load(i, global(in)), b.load(i + 1, global(in));
        float4 chosen = select(a, float4(b.swizzle<3, 2, 1, 0>()), a > b);
        (chosen * 0.5f + float4(dot(a, b))).store(4 * i, global(p));
        cross(a, b).store(4 * i + 1, global(p));
        ((a * 0.3f).convert<int, rounding_mode::rtn>() << 1).convert<float>().store(4 * i + 2, global(p));
        uchar4(a.as<uchar16>().swizzle<4, 5, 6, 7>()).convert<float>().store(4 * i + 3, global(p));
        half x = a.x() / 8, y = b.y() / 4;
        h[3 * i] = x * y, h[3 * i + 1] = fmax(x, y), h[3 * i + 2] = half(1.f / 3 * a.z());
    });
    show("vectors", out), show("half", halves);
}

#define FUNCTIONS(X)                                                                                                    \
    X(sin(x)) X(cos(x)) X(tan(x)) X(asin(x / 9)) X(acos(x / 9)) X(atan(x)) X(atan2(x, y)) X(sinh(x)) X(cosh(x)) X(tanh(x)) \
    X(asinh(x)) X(acosh(y + 1)) X(atanh(x / 9)) X(exp(x)) X(exp2(x)) X(expm1(x)) X(log(y)) X(log2(y)) X(log10(y))         \
    X(log1p(y)) X(pow(y, x)) X(sqrt(y)) X(cbrt(x)) X(hypot(x, y)) X(erf(x)) X(erfc(x)) X(tgamma(y)) X(fmod(x, y))         \
    X(remainder(x, y)) X(floor(x)) X(ceil(x)) X(trunc(x)) X(round(x)) X(rint(x)) X(fabs(x)) X(fdim(x, y)) X(fmin(x, y))   \
    X(copysign(y, x)) X(fma(x, y, x)) X(logb(y)) X(nextafter(x, y)) X(ldexp(x, 3))

// OpenCL allows these 16 units in the last place at most. The host's long double is the reference.
template <class T> static void maths_of(queue &q, const char *name) {
    static constexpr int N = 64, EACH = 64;
    Shared<T> out(q, N * EACH), in(q, N, [](size_t i) { return (int(mixed(i) % 1024) - 512) / 64.0; });
    q.parallel_for(N, [p = out.data, in = in.data](id<1> i) {
        T x = in[i], y = sycl::fabs(in[(i + 1) % N]) + T(0.25), *o = p + EACH * i[0];
#define X(call) *o++ = sycl::call;
        FUNCTIONS(X)
#undef X
    }).wait();
    int wrong = 0;
    for (int i = 0; i < N; i++) {
        long double x = in.data[i], y = std::fabs(in.data[(i + 1) % N]) + 0.25;
        T *o = out.data + EACH * i;
#define X(call)                                                                                                        \
    if (!(std::fabs(*o++ - std::call) <= 32 * std::numeric_limits<T>::epsilon() * std::fabs(std::call) + std::numeric_limits<T>::min())) \
        wrong++, std::printf("%s of %Lg and %Lg is %g\n", #call, x, y, double(o[-1]));
        FUNCTIONS(X)
#undef X
    }
    std::printf("%s: %d wrong\n", name, wrong);
}

constexpr specialization_id<int> factor(2);
struct Pair { char tag; double scale; };
constexpr specialization_id<Pair> pair(Pair{1, 0.5});

static void specialisation(queue &q) {
    Shared<double> out(q, 4);
    for (int given : {0, 1})
        q.submit([&](handler &h) {
            if (given) h.set_specialization_constant<factor>(7), h.set_specialization_constant<pair>({3, 8.25});
            h.single_task([p = out.data + 2 * given](kernel_handler k) {
                auto it = k.get_specialization_constant<pair>();
                p[0] = k.get_specialization_constant<factor>(), p[1] = it.tag * it.scale;
            });
        }).wait();
    std::printf("%g %g %g %g\n", out.data[0], out.data[1], out.data[2], out.data[3]);
}

oneapi::device_global<int[4]> counters;
oneapi::device_global<int, decltype(oneapi::properties(oneapi::device_image_scope))> scoped;
static const short table[] = {3, 1, 4, 1, 5, 9, 2, 6};

static void globals(queue &q) {
    int start[4] = {1, 2, 3, 4}, end[4];
    q.copy(start, counters).wait();
    for (int round = 0; round < 2; round++) q.single_task([=] { for (int i = 0; i < 4; i++) counters[i] += table[i + 4 * round] + scoped.get()++; }).wait();
    q.copy(counters, end).wait();
    std::printf("%d %d %d %d\n", end[0], end[1], end[2], end[3]);
}

static void printing(queue &q) {
    q.single_task([] { oneapi::printf("%d %5.2f %s %#x %lu %c\n", -3, 2.5f, "text", 255u, 1ul << 40, 'z'); }).wait();
    q.submit([](handler &h) {
        stream out(1024, 128, h);
        h.single_task([=] { out << "stream " << 42 << ' ' << 1.5f << ' ' << int2(1, 2) << endl; });
    }).wait();
}

struct __attribute__((packed)) Packed { char tag; int value; short more[3]; };
SYCL_EXTERNAL int elsewhere(int x);

static void structures(queue &q) {
    Shared<int> out(q, 16 * 3);
    Packed given{2, 70000, {5, 6, 7}};
    q.parallel_for(16, [=, p = out.data](id<1> i) {
        Packed copies[3] = {given, given, given};
        copies[i % 3].more[i % 2] += i;
        int sorted[8];
        for (int k = 0; k < 8; k++) sorted[k] = mixed(k + i) % 50;
        for (int k = 1; k < 8; k++) for (int j = k; j > 0 && sorted[j] < sorted[j - 1]; j--) std::swap(sorted[j], sorted[j - 1]);
        auto square = std::complex<float>(i[0], 2) * std::complex<float>(3, -1);
        assert(sorted[0] <= sorted[7]);
        p[3 * i] = copies[i / 2 % 3].more[0] + copies[1].value, p[3 * i + 1] = sorted[i % 8] + square.imag(), p[3 * i + 2] = elsewhere(i);
    });
    show("structures", out);
}

static void buffers(queue &q) {
    std::vector<int> data(12 * 16, 1);
    {
        buffer<int, 2> whole(data.data(), {12, 16});
        queue other(q.get_context(), q.get_device());
        other.submit([&](handler &h) { h.parallel_for(whole.get_range(), [a = accessor(whole, h)](id<2> i) { a[i] += i[0] * i[1]; }); });
        other.submit([&](handler &h) { h.fill(accessor(whole, h, range<2>(3, 4), id<2>(2, 5)), -1); });
        other.submit([&](handler &h) { h.host_task([a = accessor(whole, h, read_write_host_task)] { a[0][0] = 9; }); });
        other.submit([&](handler &h) { h.parallel_for(range<2>(2, 2), [a = accessor(whole, h, range<2>(2, 2), id<2>(0, 0))](id<2> i) { a[i] *= 2; }); });
    }
    show("buffer", data.data(), data.size());
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        {"ranges", ranges}, {"local-memory", local_memory}, {"groups", groups},
        {"sub-groups", [](queue &q) { sub_groups_of<8>(q), sub_groups_of<16>(q), sub_groups_of<32>(q); }},
        {"atomics", atomics}, {"reductions", reductions}, {"integers", integers}, {"vectors", vectors},
        {"maths", [](queue &q) { maths_of<float>(q, "float"), maths_of<double>(q, "double"); }},
        {"specialisation", specialisation}, {"globals", globals}, {"printing", printing}, {"structures", structures},
        {"buffers", buffers},
    });
}

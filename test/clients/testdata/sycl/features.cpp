// Runs the SYCL feature that the argument names on the default device, and checks its results.
// Nearly all are in this file, since the SYCL headers take most of a compile's time.
#include "features.h"

#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

constexpr int items = 384, group_size = 128;
const sycl::nd_range<1> groups{items, group_size};

// A column has one result for each work-item.
struct table {
    sycl::queue &queue;
    int *cells;
    table(sycl::queue &q, int columns) : queue(q), cells(sycl::malloc_device<int>(columns * items, q)) {
        q.memset(cells, 0xff, columns * items * sizeof(int)).wait();
    }
    ~table() { sycl::free(cells, queue); }
    template <class Want> void check(const char *what, int column, Want want) {
        std::vector<int> got(items);
        queue.wait_and_throw();
        queue.copy(cells + column * items, got.data(), items).wait();
        for (int i = 0; i < items; i++)
            expect((what + (" at " + std::to_string(i))).c_str(), got[i], want(i));
    }
};

static int sum_of_range(int first, int end) { return (first + end - 1) * (end - first) / 2; }

static void usm(sycl::queue &q) {
    struct node {
        int *values;
    };
    int *host = sycl::malloc_host<int>(items, q), *device = sycl::malloc_device<int>(items, q);
    int *shared = sycl::malloc_shared<int>(items, q);
    node *indirect = sycl::malloc_shared<node>(1, q);
    std::iota(host, host + items, 0);
    indirect->values = device;
    auto filled = q.fill(device, 7, items);
    auto prefetched = q.prefetch(shared, items * sizeof(int));
    q.parallel_for(items, {filled, prefetched}, [=](sycl::id<1> i) { shared[i] = host[i] * indirect->values[i]; }).wait();
    for (int i = 0; i < items; i++)
        expect("shared memory", shared[i], 7 * i);
    expect("kind of pointer", sycl::get_pointer_type(device + 1, q.get_context()) == sycl::usm::alloc::device, true);
    for (void *allocation : std::vector<void *>{host, device, shared, indirect})
        sycl::free(allocation, q);
}

static void buffers(sycl::queue &q) {
    constexpr size_t rows = 32, columns = 48, tile = 8;
    std::vector<int> values(rows * columns);
    std::iota(values.begin(), values.end(), 0);
    sycl::buffer<int, 2> from(values.data(), {rows, columns}), to(sycl::range{columns, rows});
    q.submit([&](sycl::handler &h) {
        sycl::accessor in(from, h, sycl::read_only);
        sycl::accessor out(to, h, sycl::write_only, sycl::no_init);
        sycl::local_accessor<int, 2> held({tile, tile}, h);
        h.parallel_for(sycl::nd_range<2>({rows, columns}, {tile, tile}), [=](sycl::nd_item<2> it) {
            size_t y = it.get_local_id(0), x = it.get_local_id(1);
            held[y][x] = in[it.get_global_id()];
            sycl::group_barrier(it.get_group());
            out[it.get_group(1) * tile + y][it.get_group(0) * tile + x] = held[x][y];
        });
    });
    q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(to, h, sycl::range{2, 3}, sycl::id{1, 1}), -1); });
    sycl::host_accessor result(to, sycl::read_only);
    for (size_t y = 0; y < columns; y++)
        for (size_t x = 0; x < rows; x++)
            expect("transposed", result[y][x], y >= 1 && y < 3 && x >= 1 && x < 4 ? -1 : long(x * columns + y));
}

static void hierarchy(sycl::queue &q) {
    table results(q, 1);
    q.submit([&, out = results.cells](sycl::handler &h) {
        h.parallel_for_work_group(sycl::range{items / group_size}, sycl::range{group_size}, [=](sycl::group<1> g) {
            int held[group_size], base = 1000 * g.get_group_id(0);
            g.parallel_for_work_item([&](sycl::h_item<1> it) { held[it.get_local_id(0)] = base + it.get_local_id(0); });
            g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = held[group_size - 1 - it.get_local_id(0)]; });
        });
    });
    results.check("reversed", 0, [](int i) { return 1000 * (i / group_size) + group_size - 1 - i % group_size; });
}

static void reductions(sycl::queue &q) {
    constexpr int count = 10007;
    long *sum = sycl::malloc_shared<long>(1, q);
    float *most = sycl::malloc_shared<float>(1, q);
    *sum = 5, *most = 0;
    q.parallel_for(sycl::range{count}, sycl::reduction(sum, sycl::plus<>()), sycl::reduction(most, sycl::maximum<>()),
                   [=](sycl::id<1> i, auto &s, auto &m) { s += i[0], m.combine(i[0] % 1000); })
        .wait();
    expect("sum", *sum, 5 + sum_of_range(0, count));
    expect("maximum", *most, 999);
    *most = 0;
    q.parallel_for(groups, sycl::reduction(most, sycl::plus<>()), [=](sycl::nd_item<1> it, auto &s) { s += it.get_global_id(0); }).wait();
    expect("sum over groups", *most, sum_of_range(0, items));
    sycl::free(sum, q), sycl::free(most, q);
}

static void atomics(sycl::queue &q) {
    table results(q, 1);
    q.parallel_for(100 * items, [out = results.cells](sycl::id<1> i) {
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(out[i % items]) += 2;
    });
    results.check("count", 0, [](int) { return 199; });
}

static void group_algorithms(sycl::queue &q) {
    table results(q, 7);
    q.parallel_for(groups, [out = results.cells](sycl::nd_item<1> it) {
        auto g = it.get_group();
        int i = it.get_global_id(0), *mine = out + i, *first = out + g.get_group_id(0) * group_size;
        mine[0] = sycl::reduce_over_group(g, i, sycl::plus<>());
        mine[items] = sycl::exclusive_scan_over_group(g, i, sycl::plus<>());
        mine[2 * items] = sycl::group_broadcast(g, i, 77);
        mine[3 * items] = sycl::any_of_group(g, i == 200) + 2 * sycl::all_of_group(g, i < 200);
        mine[4 * items] = sycl::reduce_over_group(g, i % 64 == 0 ? 3 : 1, sycl::multiplies<>());
        mine[5 * items] = sycl::inclusive_scan_over_group(g, 1 << i % 16, sycl::bit_or<>());
        sycl::group_barrier(g);
        mine[6 * items] = sycl::joint_reduce(g, first, first + 100, sycl::plus<>());
    });
    auto first = [](int i) { return i - i % group_size; };
    auto total = [=](int i) { return sum_of_range(first(i), first(i) + group_size); };
    results.check("sum", 0, total);
    results.check("exclusive scan", 1, [=](int i) { return sum_of_range(first(i), i); });
    results.check("broadcast", 2, [=](int i) { return first(i) + 77; });
    results.check("votes", 3, [](int i) { return 2 - i / group_size; });
    results.check("product", 4, [](int) { return 9; });
    results.check("inclusive scan", 5, [](int i) { return (2 << std::min(i % group_size, 15)) - 1; });
    results.check("joint sum", 6, [=](int i) { return 100 * total(i); });
}

template <int size> static void sub_groups_of(sycl::queue &q) {
    auto offered = q.get_device().get_info<sycl::info::device::sub_group_sizes>();
    if (std::count(offered.begin(), offered.end(), size) == 0)
        return;
    table results(q, 10);
    q.parallel_for(groups, [out = results.cells](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(size)]] {
        auto g = it.get_sub_group();
        int i = it.get_global_id(0), lane = g.get_local_linear_id(), *mine = out + i;
        mine[0] = g.get_local_linear_range();
        mine[items] = sycl::reduce_over_group(g, i, sycl::plus<>());
        mine[2 * items] = sycl::inclusive_scan_over_group(g, double(i), sycl::plus<>());
        mine[3 * items] = sycl::select_from_group(g, sycl::long2(0, i), size - 1 - lane).y();
        int left = sycl::shift_group_left(g, i, 2), right = sycl::shift_group_right(g, short(i), 1);
        mine[4 * items] = lane + 2 < size ? left : 0;
        mine[5 * items] = lane > 0 ? right : 0;
        mine[6 * items] = sycl::permute_group_by_xor(g, float(i), 3);
        mine[7 * items] = oneapi::group_ballot(g, lane % 4 == 1).count();
        sycl::group_barrier(g);
        constexpr experimental::properties blocks{experimental::contiguous_memory, experimental::full_group, experimental::alignment<16>};
        int block;
        experimental::group_load(g, mine - lane + 6 * items, block, blocks);
        experimental::group_store(g, block + 1, mine - lane + 8 * items, blocks);
    });
    auto first = [](int i) { return i - i % size; };
    results.check("size", 0, [](int) { return size; });
    results.check("sum", 1, [=](int i) { return sum_of_range(first(i), first(i) + size); });
    results.check("scan", 2, [=](int i) { return sum_of_range(first(i), i + 1); });
    results.check("select", 3, [](int i) { return i ^ (size - 1); });
    results.check("shift left", 4, [](int i) { return i % size + 2 < size ? i + 2 : 0; });
    results.check("shift right", 5, [](int i) { return i % size > 0 ? i - 1 : 0; });
    results.check("permute", 6, [](int i) { return i ^ 3; });
    results.check("ballot", 7, [](int) { return size / 4; });
    results.check("block", 8, [](int i) { return (i ^ 3) + 1; });
    std::printf("%d\n", size);
}

static void sub_groups(sycl::queue &q) { sub_groups_of<8>(q), sub_groups_of<32>(q); }

struct line {
    int slope;
    float offset;
};
constexpr sycl::specialization_id<int> factor(2);
constexpr sycl::specialization_id<line> fit(line{1, 10});

static void specialisation_constants(sycl::queue &q) {
    table results(q, 2);
    for (int column : {0, 1})
        q.submit([&, out = results.cells + column * items](sycl::handler &h) {
            if (column == 1)
                h.set_specialization_constant<factor>(5), h.set_specialization_constant<fit>({3, -4});
            h.parallel_for(items, [=](sycl::id<1> i, sycl::kernel_handler k) {
                line l = k.get_specialization_constant<fit>();
                out[i] = k.get_specialization_constant<factor>() * (l.slope * int(i) + l.offset);
            });
        });
    results.check("defaults", 0, [](int i) { return 2 * (i + 10); });
    results.check("set", 1, [](int i) { return 5 * (3 * i - 4); });
}

static void bfloat16(sycl::queue &q) {
    table results(q, 1);
    q.parallel_for(items, [out = results.cells](sycl::id<1> i) { out[i] = float(oneapi::bfloat16(256.0f + i[0] % 256)); });
    results.check("rounded to even", 0, [](int i) { return 256 + 2 * int(std::nearbyint(i % 256 / 2.0)); });
}

// The compiler links its own device library for these.
static void standard_library(sycl::queue &q) {
    table results(q, 1);
    q.parallel_for(items, [out = results.cells](sycl::id<1> i) {
        int value = std::hypot(3.0 * i[0], 4.0 * i[0]) + 0.5 + std::ilogb(1024.0f + i[0]);
        std::memcpy(out + i, &value, sizeof value);
    });
    results.check("value", 0, [](int i) { return 5 * i + 10; });
}

static void graphs(sycl::queue &q) {
    table results(q, 2);
    int *cells = results.cells;
    experimental::command_graph graph(q.get_context(), q.get_device());
    graph.begin_recording(q);
    auto added = q.parallel_for(items, [=](sycl::id<1> i) { cells[i] += i; });
    auto copied = q.copy(cells, cells + items, items, added);
    q.parallel_for(items, copied, [=](sycl::id<1> i) { cells[items + i] *= 2; });
    graph.end_recording();
    results.check("only recorded", 0, [](int) { return -1; });
    auto executable = graph.finalize();
    for (int run = 0; run < 3; run++)
        q.ext_oneapi_graph(executable);
    results.check("replayed", 1, [](int i) { return 2 * (3 * i - 1); });
}

static void stream(sycl::queue &q) {
    q.submit([](sycl::handler &h) {
        sycl::stream out(4096, 256, h);
        h.parallel_for(items, [=](sycl::id<1> i) {
            if (i == 5)
                out << "item " << i << ' ' << -42 << ' ' << 1.5f << ' ' << sycl::int2(1, 2) << sycl::endl;
        });
    });
}

static void print(sycl::queue &q) {
    q.single_task([] { experimental::printf("%s %d %.2f\n", "text", 42, 1.5); });
}

static void assertion(sycl::queue &q) {
    for (size_t forbidden : {1000, 133}) {
        q.parallel_for(groups, [=](sycl::nd_item<1> it) { assert(it.get_global_id(0) != forbidden); }).wait_and_throw();
        std::printf("passed %zu\n", forbidden);
        std::fflush(stdout);
    }
}

static void stray_access(sycl::queue &q, int *cells) {
    q.parallel_for(items, [=](sycl::id<1> i) {
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> cell(cells[i[0] + 1]);
        cell += 1; // the stray access
    }).wait_and_throw();
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)(sycl::queue &)> features{
        {"usm", usm}, {"buffers", buffers}, {"hierarchy", hierarchy}, {"reductions", reductions}, {"atomics", atomics},
        {"group-algorithms", group_algorithms}, {"sub-groups", sub_groups}, {"specialisation-constants", specialisation_constants},
        {"device-globals", device_globals}, {"bfloat16", bfloat16}, {"standard-library", standard_library}, {"graphs", graphs},
        {"stream", stream}, {"printf", print}, {"assert", assertion},
        {"fault", [](sycl::queue &q) { stray_access(q, nullptr); }},
        {"overrun", [](sycl::queue &q) { stray_access(q, sycl::malloc_device<int>(items, q)); }},
    };
    sycl::queue q;
    features.at(argv[argc - 1])(q);
    q.wait_and_throw();
}

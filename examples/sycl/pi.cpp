// Integrates 4 / (1 + x^2) from 0 to 1 with a SYCL reduction.
//
//	icpx -fsycl pi.cpp -o pi && eval "$(heddle env)" && ./pi
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
    constexpr size_t steps = 1 << 24;
    sycl::queue queue;
    double *sum = sycl::malloc_shared<double>(1, queue);
    *sum = 0;
    queue.parallel_for(sycl::range{steps}, sycl::reduction(sum, sycl::plus<>()), [=](sycl::id<1> i, auto &partial) {
        double x = (i[0] + 0.5) / steps;
        partial += 4 / (1 + x * x);
    }).wait_and_throw();
    auto platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
    std::printf("pi is %.9f, by %s\n", *sum / steps, platform.c_str());
    sycl::free(sum, queue);
}

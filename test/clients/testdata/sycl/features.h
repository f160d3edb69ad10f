#pragma once

#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstdlib>

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;

inline void expect(const char *what, long got, long want) {
    if (got != want) {
        std::printf("%s: got %ld, want %ld\n", what, got, want);
        std::exit(1);
    }
}

void device_globals(sycl::queue &q);

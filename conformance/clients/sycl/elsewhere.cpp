// A function that language.cpp calls from a kernel, in a translation unit of its own.
#include <sycl/sycl.hpp>

SYCL_EXTERNAL int elsewhere(int x) { return 3 * x + 1; }

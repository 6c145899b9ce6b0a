cmake_minimum_required(VERSION 3.24)
project(squares LANGUAGES CXX CUDA)

# The kernel calls a function of another file, so the device code is linked.
add_library(kernels STATIC squares.cu square.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
add_executable(squares main.cpp)
target_link_libraries(squares kernels)

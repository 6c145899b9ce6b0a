// Times the kernels beside their loops: `portable SIDE kernels.spv` on Level Zero, and `portable SIDE kernels.cuh` on OpenCL.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <level_zero/ze_api.h>

#include <fstream>
#include <iterator>
#include <string>

#include "works.h"

#define OK(call) if (int error = call) fprintf(stderr, "%s: %d\n", #call, error), exit(1)

void on_level_zero(int side, const std::string &spirv) {
    uint32_t one = 1;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_command_list_handle_t list;
    ze_module_handle_t module;
    ze_context_desc_t plain = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    ze_module_desc_t code = {ZE_STRUCTURE_TYPE_MODULE_DESC, 0, ZE_MODULE_FORMAT_IL_SPIRV, spirv.size(), (const uint8_t *)spirv.data()};
    OK(zeInit(0));
    OK(zeDriverGet(&one, &driver));
    OK(zeDeviceGet(driver, &one, &device));
    OK(zeContextCreate(driver, &plain, &context));
    OK(zeCommandListCreateImmediate(context, device, &queue, &list));
    OK(zeModuleCreate(context, device, &code, &module, 0));
    for (const Work &work : works(side)) beside_its_loop(work, [&](std::vector<float> &input, std::vector<float> &output) {
        ze_kernel_handle_t kernel;
        ze_kernel_desc_t name = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = work.name};
        ze_device_mem_alloc_desc_t memory = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
        ze_group_count_t groups = {uint32_t(work.blocks), 1, 1};
        void *data[2];
        OK(zeKernelCreate(module, &name, &kernel));
        EACH(at, 0, 2) {
            std::vector<float> &values = at ? output : input;
            OK(zeMemAllocDevice(context, &memory, 4 * values.size(), 0, device, &data[at]));
            OK(zeCommandListAppendMemoryCopy(list, data[at], values.data(), 4 * values.size(), 0, 0, 0));
            OK(zeKernelSetArgumentValue(kernel, at, 8, &data[at]));
        }
        OK(zeKernelSetArgumentValue(kernel, 2, 4, &work.n));
        OK(zeKernelSetGroupSize(kernel, 256, 1, 1));
        double seconds = best_seconds(5, [&] { OK(zeCommandListAppendLaunchKernel(list, kernel, &groups, 0, 0, 0)); });
        OK(zeCommandListAppendMemoryCopy(list, output.data(), data[1], 4 * output.size(), 0, 0, 0));
        zeMemFree(context, data[0]), zeMemFree(context, data[1]), zeKernelDestroy(kernel);
        return seconds;
    });
    zeModuleDestroy(module), zeCommandListDestroy(list), zeContextDestroy(context);
}

// Version 1.2 has no sub-groups, so the last kernel is left out.
void on_opencl(int side, const char *source) {
    cl_platform_id platform;
    cl_device_id device;
    OK(clGetPlatformIDs(1, &platform, 0));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0));
    cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
    cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
    OK(clBuildProgram(program, 1, &device, "-cl-std=CL1.2", 0, 0));
    std::vector<Work> all = works(side);
    all.pop_back();
    for (const Work &work : all) beside_its_loop(work, [&](std::vector<float> &input, std::vector<float> &output) {
        cl_kernel kernel = clCreateKernel(program, work.name, 0);
        size_t group = 256, items = group * work.blocks;
        cl_mem data[2];
        EACH(at, 0, 2) {
            std::vector<float> &values = at ? output : input;
            data[at] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * values.size(), values.data(), 0);
            OK(clSetKernelArg(kernel, at, sizeof(cl_mem), &data[at]));
        }
        OK(clSetKernelArg(kernel, 2, 4, &work.n));
        double seconds = best_seconds(1, [&] {
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, &group, 0, 0, 0));
            OK(clFinish(queue));
        });
        OK(clEnqueueReadBuffer(queue, data[1], CL_TRUE, 0, 4 * output.size(), output.data(), 0, 0, 0));
        return seconds;
    });
}

int main(int argc, char **argv) {
    std::ifstream file(argc == 3 ? argv[2] : "", std::ios::binary);
    if (!file) return fputs("usage: portable SIDE KERNELS\n", stderr), 2;
    std::string code(std::istreambuf_iterator<char>(file), {});
    if (std::string(argv[2]).ends_with(".spv")) on_level_zero(atoi(argv[1]), code);
    else on_opencl(atoi(argv[1]), code.c_str());
}

#include "opencl_host.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, LONGEST_SOURCE = 1 << 14, GROUP = 256 };

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

void check(cl_int status) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL failed with code %d\n", status);
        exit(1);
    }
}

static cl_device_id find_device(void) {
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_device_id device;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) == CL_SUCCESS)
        for (int type = 0; type < 2; type++)
            for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
                if (clGetDeviceIDs(platforms[i], types[type], 1, &device, NULL) == CL_SUCCESS)
                    return device;
    fail("there is no OpenCL device");
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    char text[LONGEST_SOURCE] = "";
    FILE *file = fopen(path, "r");
    if (!file || !fread(text, 1, sizeof text - 1, file))
        fail("cannot read the kernel's file");
    fclose(file);
    cl_int status;
    cl_program program =
        clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, &status);
    check(status);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
        fail(text);
    }
    return program;
}

session open_session(const char *path, const char *kernel) {
    cl_device_id device = find_device();
    cl_int status;
    session made;
    made.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    made.queue = clCreateCommandQueue(made.context, device, 0, &status);
    check(status);
    made.program = build(made.context, device, path);
    made.kernel = clCreateKernel(made.program, kernel, &status);
    check(status);
    return made;
}

void close_session(session *open) {
    clReleaseKernel(open->kernel);
    clReleaseProgram(open->program);
    clReleaseCommandQueue(open->queue);
    clReleaseContext(open->context);
}

cl_mem make_buffer(const session *open, size_t bytes, const void *values) {
    cl_mem_flags flags = CL_MEM_READ_WRITE | (values ? CL_MEM_COPY_HOST_PTR : 0);
    cl_int status;
    cl_mem buffer = clCreateBuffer(open->context, flags, bytes, (void *)values, &status);
    check(status);
    return buffer;
}

void launch(const session *open, size_t items, size_t rows) {
    size_t all[] = {(items + GROUP - 1) / GROUP * GROUP, rows}, group[] = {GROUP, 1};
    check(clEnqueueNDRangeKernel(open->queue, open->kernel, 2, NULL, all, group, 0, NULL, NULL));
}

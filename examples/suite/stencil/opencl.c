#include "../common/opencl_host.h"
#include "stencil.h"

void diffuse(float *plate, float *spare, int rows, int columns, int steps) {
    size_t bytes = sizeof *plate * rows * columns;
    session open = open_session("kernel.cl", "relax");
    cl_mem buffers[] = {make_buffer(&open, bytes, plate), make_buffer(&open, bytes, spare)};
    check(clSetKernelArg(open.kernel, 2, sizeof rows, &rows));
    check(clSetKernelArg(open.kernel, 3, sizeof columns, &columns));
    for (int done = 0; done < steps; done++) {
        check(clSetKernelArg(open.kernel, 0, sizeof(cl_mem), &buffers[done % 2]));
        check(clSetKernelArg(open.kernel, 1, sizeof(cl_mem), &buffers[1 - done % 2]));
        launch(&open, columns, rows);
    }
    check(clEnqueueReadBuffer(open.queue, buffers[0], CL_TRUE, 0, bytes, plate, 0, NULL, NULL));
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    close_session(&open);
}

#include "../common/opencl_host.h"
#include "kmeans.h"

enum { POINTS, CENTRES, LABELS, BUFFERS };

void cluster(int count, const int *points, int *centres, int *labels) {
    size_t row = DIMENSIONS * sizeof *points, all = CLUSTERS * row, bytes = count * sizeof *labels;
    session open = open_session("kernel.cl", "label");
    cl_mem buffers[] = {make_buffer(&open, count * row, points), make_buffer(&open, all, NULL),
                        make_buffer(&open, bytes, NULL)};
    for (int i = 0; i < BUFFERS; i++)
        check(clSetKernelArg(open.kernel, i, sizeof(cl_mem), &buffers[i]));
    check(clSetKernelArg(open.kernel, BUFFERS, sizeof count, &count));
    for (int round = 0; round < ROUNDS; round++) {
        check(
            clEnqueueWriteBuffer(open.queue, buffers[CENTRES], CL_TRUE, 0, all, centres, 0, 0, 0));
        launch(&open, count, 1);
        check(clEnqueueReadBuffer(open.queue, buffers[LABELS], CL_TRUE, 0, bytes, labels, 0, 0, 0));
        move_centres(count, points, labels, centres);
    }
    for (int i = 0; i < BUFFERS; i++)
        clReleaseMemObject(buffers[i]);
    close_session(&open);
}

#include "../common/opencl_host.h"
#include "bfs.h"

enum { STARTS, TARGETS, LEVELS, DEEPEST, BUFFERS };

static void search(const session *open, const cl_mem *buffers, int nodes, int *levels) {
    cl_command_queue queue = open->queue;
    size_t bytes = nodes * sizeof *levels, word = sizeof(int);
    int deepest = 0;
    check(clEnqueueWriteBuffer(queue, buffers[LEVELS], CL_TRUE, 0, bytes, levels, 0, NULL, NULL));
    check(clEnqueueWriteBuffer(queue, buffers[DEEPEST], CL_TRUE, 0, word, &deepest, 0, 0, 0));
    for (int level = 0; level == deepest; level++) {
        check(clSetKernelArg(open->kernel, BUFFERS + 1, word, &level));
        launch(open, nodes, 1);
        check(clEnqueueReadBuffer(queue, buffers[DEEPEST], CL_TRUE, 0, word, &deepest, 0, 0, 0));
    }
    check(clEnqueueReadBuffer(queue, buffers[LEVELS], CL_TRUE, 0, bytes, levels, 0, NULL, NULL));
}

void search_all(const graph *network, int *levels) {
    session open = open_session("kernel.cl", "expand");
    cl_mem buffers[] = {make_buffer(&open, (network->nodes + 1) * sizeof(int), network->starts),
                        make_buffer(&open, network->edges * sizeof(int), network->targets),
                        make_buffer(&open, network->nodes * sizeof(int), NULL),
                        make_buffer(&open, sizeof(int), NULL)};
    for (int i = 0; i < BUFFERS; i++)
        check(clSetKernelArg(open.kernel, i, sizeof(cl_mem), &buffers[i]));
    check(clSetKernelArg(open.kernel, BUFFERS, sizeof(int), &network->nodes));
    for (int source = 0; source < SEARCHES; source++) {
        start_search(network, source, levels);
        search(&open, buffers, network->nodes, levels);
        report_search(network, source, levels);
    }
    for (int i = 0; i < BUFFERS; i++)
        clReleaseMemObject(buffers[i]);
    close_session(&open);
}

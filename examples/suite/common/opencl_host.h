/* The set-up that every OpenCL version needs. Any failure ends the program. */
#ifndef SUITE_OPENCL_HOST_H
#define SUITE_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct session {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
} session;

void check(cl_int status);
/* Builds one kernel of a file for the first GPU, or else for the first device. */
session open_session(const char *path, const char *kernel);
void close_session(session *open);
/* `values` may be NULL. */
cl_mem make_buffer(const session *open, size_t bytes, const void *values);
/* The items of each row are rounded up to whole groups. */
void launch(const session *open, size_t items, size_t rows);

#endif

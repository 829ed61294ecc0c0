/* What libevowatt_mpi.so exports. No call waits for another rank, except the opening and closing.
 */
#ifndef EW_RUNTIME_BACKENDS_MPI_PLUGIN_H
#define EW_RUNTIME_BACKENDS_MPI_PLUGIN_H

#include "base/external/library.h"
#include "runtime/backends/mpi/transport.h"

typedef struct ew_mpi ew_mpi;

/* A broadcast counts as sending on every rank. Nothing moves except during the last two calls. */
#define EW_MPI_CALLS(X)                                                                            \
    X(const char *, ew_mpi_version, void)                                                          \
    X(ew_mpi *, ew_mpi_open, int *rank, int *count)                                                \
    X(void, ew_mpi_close, ew_mpi *mpi)                                                             \
    X(bool, ew_mpi_send, ew_mpi *mpi, ew_mpi_packet packet)                                        \
    X(void, ew_mpi_broadcast, ew_mpi *mpi, void *bytes, size_t size)                               \
    X(bool, ew_mpi_is_sending, ew_mpi *mpi)                                                        \
    X(ew_mpi_arrival, ew_mpi_receive, ew_mpi *mpi, ew_mpi_packet *packet)

typedef struct ew_mpi_plugin {
    EW_MPI_CALLS(EW_LIBRARY_POINTER)
} ew_mpi_plugin;

ew_status ew_mpi_plugin_load(ew_mpi_plugin *plugin, ew_error *error);

#endif

/* The transport of real runs: the plug-in, with sleep between its polls, and on rank 0 a pair of
 * mailboxes between the coordinating thread and that of its own worker. */
#ifndef EW_RUNTIME_BACKENDS_MPI_LINK_H
#define EW_RUNTIME_BACKENDS_MPI_LINK_H

#include "evowatt/world.h"
#include "runtime/backends/mpi/transport.h"

typedef struct ew_mpi_link ew_mpi_link;

ew_status ew_link_open(ew_mpi_link **link, ew_launch_place *place, ew_error *error);
/* Unless it is `orderly`, MPI is left as it is, since ending it would wait for the other ranks. */
void ew_link_close(ew_mpi_link *link, bool orderly);

ew_transport ew_link_transport(ew_mpi_link *link);
/* For rank 0's worker. It has no broadcast. */
ew_transport ew_link_local_transport(ew_mpi_link *link);

#endif

/* What the launcher's environment says of this rank's processors. */
#ifndef EW_RUNTIME_BACKENDS_MPI_LAUNCHER_H
#define EW_RUNTIME_BACKENDS_MPI_LAUNCHER_H

#include <sched.h>

typedef struct ew_cpu_mask {
    cpu_set_t sets[8192 / CPU_SETSIZE];
} ew_cpu_mask;

/* Slurm's allocation, which it need not enforce. Each is INT_MAX where none applies. */
int ew_launcher_node_cpus(void);
int ew_launcher_task_cpus(void);

#endif

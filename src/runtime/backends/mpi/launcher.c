#include "runtime/backends/mpi/launcher.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "evowatt/world.h"

/* mpirun comes first, since srun may have started its daemons. A batch script has SLURM_NTASKS and
 * SLURM_PROCID too, but is no step. */
enum { OPEN_MPI, PMI, SLURM, LAUNCHERS };
static const struct {
    const char *rank, *ranks;
} variables[LAUNCHERS] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                          {"PMI_RANK", "PMI_SIZE"},
                          {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

/* -1 unless the variable holds a whole number. */
static int number_in(const char *name) {
    const char *text = getenv(name);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number <= INT_MAX && end != text && !*end ? (int)number : -1;
}

static bool is_off(void) {
    const char *choice = getenv("EVOWATT_MPI");
    return choice && strcasecmp(choice, "off") == 0;
}

/* Open MPI's, or MPICH's. */
static bool by_mpirun(void) {
    return getenv(variables[OPEN_MPI].ranks) || getenv("MPI_LOCALRANKID");
}

ew_launch_place ew_launcher_place(void) {
    /* Under `srun --pty` only one task has a shell, so no other would run what is typed there. */
    bool typed = getenv("SLURM_PTY_PORT") && !by_mpirun();
    int candidates = is_off() || typed ? 0 : LAUNCHERS;
    for (int i = 0; i < candidates; i++) {
        ew_launch_place place = {number_in(variables[i].rank), number_in(variables[i].ranks)};
        if (place.rank >= 0 && place.rank < place.ranks)
            return place;
    }
    return (ew_launch_place){0, 1};
}

static int limit_in(const char *name) {
    int number = number_in(name);
    return number > 0 ? number : INT_MAX;
}

int ew_launcher_node_cpus(void) {
    return limit_in("SLURM_CPUS_ON_NODE");
}

int ew_launcher_task_cpus(void) {
    bool by_srun = getenv(variables[SLURM].ranks) && !by_mpirun();
    return by_srun ? limit_in("SLURM_CPUS_PER_TASK") : INT_MAX;
}

static bool is_among(const char *name, const char *const *names) {
    while (name && *names && strcmp(name, *names) != 0)
        names++;
    return name && *names;
}

/* mpirun passes its own options on as variables. */
static bool binding_was_asked_for(void) {
    static const char *const options[] = {
        "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_bind_to_core",
        "OMPI_MCA_hwloc_base_bind_to_socket", "OMPI_MCA_hwloc_base_cpu_set",
        "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_hwloc_base_slot_list",
        "OMPI_MCA_rmaps_base_cpus_per_proc",  "OMPI_MCA_rmaps_base_cpus_per_rank",
        "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
    static const char *const binders[] = {"taskset", "numactl", "hwloc-bind", "likwid-pin", NULL};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (getenv(options[i]))
            return true;
    const char *mapping = getenv("OMPI_MCA_rmaps_base_mapping_policy");
    return (mapping && strcasestr(mapping, "pe=")) || is_among(getenv("OMPI_COMMAND"), binders);
}

/* Gives a process's name, and returns its parent; 0 on failure. */
static pid_t look_up(pid_t process, char name[16]) {
    char path[32], line[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    FILE *file = fopen(path, "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    bool valid = open && close > open && strlen(close) > strlen(") S ");
    snprintf(name, 16, "%.*s", valid ? (int)(close - open - 1) : 0, valid ? open + 1 : "");
    return valid ? (pid_t)strtol(close + strlen(") S "), NULL, 10) : 0;
}

/* The launcher's own mask is what the user and Slurm allow. A script between it and us that has
 * another mask than ours has bound us on purpose. */
void ew_launcher_unbind(void) {
    static const char *const launchers[] = {
        "mpirun", "mpiexec", "mpirun.openmpi", "mpiexec.openmpi", "orterun", "orted", NULL};
    ew_cpu_mask own, other;
    if (is_off() || !getenv("OMPI_MCA_orte_bound_at_launch") || binding_was_asked_for() ||
        sched_getaffinity(0, sizeof own, own.sets) != 0)
        return;
    for (pid_t process = getppid(); process > 0;) {
        char name[16];
        if (sched_getaffinity(process, sizeof other, other.sets) != 0)
            return;
        process = look_up(process, name);
        if (is_among(name, launchers)) {
            sched_setaffinity(0, sizeof other, other.sets);
            return;
        }
        if (!CPU_EQUAL_S(sizeof own, own.sets, other.sets))
            return;
    }
}

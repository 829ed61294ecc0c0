/* A script of sbatch commands. It is written, never run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "report/tables/schedule.h"

/* Slurm keeps --begin's offset in an int. */
static const double LATEST_BEGIN = 2e9;

static const char PROGRAM_LINES[] =
    "EVOWATT_PROGRAM=${1:?name a program or script: each task without a command runs it with its "
    "id}\n"
    "[ ! -f \"$1\" ] || EVOWATT_PROGRAM=$(realpath -- \"$1\")\n"
    "export EVOWATT_PROGRAM\n"
    "run='\"$EVOWATT_PROGRAM\"' step=yes\n"
    "[ ! -f \"$1\" ] || [ -x \"$1\" ] || run=\"bash $run\"\n"
    "# A script that starts its own steps is not put inside another.\n"
    "! grep -EIqs '^([^#]*[[:space:];&|(/])?(srun|mpirun|mpiexec)[[:blank:]]' -- \"$1\" || step=\n";

ew_status ew_simulation_check_slurm(const ew_simulation *simulation, ew_error *error) {
    const ew_simulation_options *options = &simulation->options;
    const ew_cluster *cluster = &simulation->cluster;
    if (options->default_core_mhz > 1e5 || options->default_mem_mhz > 1e5 ||
        options->time_margin > 100)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "the default clocks are in MHz, up to 100000, and --time-margin is up to 100");
    for (const ew_cluster_task *task = simulation->list.tasks;
         task < simulation->list.tasks + simulation->list.count; task++) {
        if (!task->points && !cluster->default_clocks &&
            (options->default_core_mhz < 10 ||
             (options->default_mem_mhz < 10 && cluster->interval.least_mem < 1)))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "--slurm needs the GPUs' default clocks in MHz, to turn shares into "
                           "clocks; give --default-core-mhz, and --default-mem-mhz if the memory's "
                           "clock may move");
        if (task->arrival_s > LATEST_BEGIN / 2)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "task '%s' arrives in over 30 years; for --slurm, count times from when "
                           "the script runs",
                           ew_show(task->id).text);
    }
    return EW_OK;
}

/* For a shell that reads it `depth` times. */
static void write_quoted(FILE *out, const char *before, const char *text, int depth) {
    const char *quote = depth == 1 ? "'" : "'\\''";
    fprintf(out, "%s%s", before, quote);
    for (; *text; text++)
        if (*text == '\'')
            fprintf(out, "%s\\%s%s", quote, quote, quote);
        else
            putc(*text, out);
    fputs(quote, out);
}

/* What a task asks of Slurm. A figure of 0 is not asked for. */
typedef struct request {
    double gpus, core_mhz, mem_mhz, cpu_mhz, threads, power_limit_w;
    const double *gpu_share;
} request;

static request request_of(const ew_simulation *simulation, size_t index) {
    const ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_placement *at = &simulation->timetable.placements[index];
    if (!task->points)
        return (request){task->pairs, at->core * simulation->options.default_core_mhz,
                         .mem_mhz = at->mem * simulation->options.default_mem_mhz};
    const double *knobs = ew_setting_of(simulation, index)->knobs;
    const bool *uses = ew_model_samples(ew_program_of(task)->model)->uses;
    bool other_gpu_knob =
        uses[EW_KNOB_MEM_MHZ] || uses[EW_KNOB_POWER_LIMIT_W] || uses[EW_KNOB_GPU_SHARE];
    bool core_is_cpu = uses[EW_KNOB_THREADS] && !uses[EW_KNOB_CPU_MHZ] && !other_gpu_knob;
    bool on_gpu = other_gpu_knob || (uses[EW_KNOB_CORE_MHZ] && !core_is_cpu);
    return (request){.gpus = on_gpu ? task->pairs : 0,
                     .core_mhz = on_gpu ? knobs[EW_KNOB_CORE_MHZ] : 0,
                     .mem_mhz = knobs[EW_KNOB_MEM_MHZ],
                     .cpu_mhz = knobs[core_is_cpu ? EW_KNOB_CORE_MHZ : EW_KNOB_CPU_MHZ],
                     .threads = knobs[EW_KNOB_THREADS],
                     .power_limit_w = knobs[EW_KNOB_POWER_LIMIT_W],
                     .gpu_share = uses[EW_KNOB_GPU_SHARE] ? &knobs[EW_KNOB_GPU_SHARE] : NULL};
}

/* The options that both sbatch and srun get. GPU clocks are rounded up, so that a task is no slower
 * than planned. */
static void write_clocks(FILE *out, const request *asked) {
    if (asked->core_mhz > 0)
        fprintf(out, " --gpu-freq=%.0f", ceil(asked->core_mhz - 1e-6));
    if (asked->mem_mhz > 0)
        fprintf(out, "%smemory=%.0f",
                asked->core_mhz > 0 ? "," : " --gpu-freq=", ceil(asked->mem_mhz - 1e-6));
    if (asked->cpu_mhz > 0)
        fprintf(out, " --cpu-freq=%.0f", 1000 * asked->cpu_mhz);
    if (asked->threads > 0)
        fprintf(out, " --cpus-per-task=%.0f", asked->threads);
}

static void write_request(FILE *out, const request *asked) {
    if (asked->gpus > 0)
        fprintf(out, " --gpus=%.0f", asked->gpus);
    write_clocks(out, asked);
    if (asked->power_limit_w > 0 || asked->gpu_share)
        fputs(" --export=ALL", out);
    if (asked->power_limit_w > 0)
        fprintf(out, ",EVOWATT_POWER_LIMIT_W=%g", asked->power_limit_w);
    if (asked->gpu_share)
        fprintf(out, ",EVOWATT_GPU_SHARE=%g", *asked->gpu_share);
}

static bool starts_own_steps(const char *command) {
    static const char *const launchers[] = {"srun", "mpirun", "mpiexec"};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        for (const char *at = command; (at = strstr(at, launchers[i])); at++)
            if ((at == command || strchr(" \t\n;&|(/", at[-1])) &&
                ew_is_blank(at[strlen(launchers[i])]))
                return true;
    return false;
}

/* Slurm sets no clock for the batch step, and runs that on the first node alone. */
static void write_step(FILE *out, const request *asked, const char *id, const char *command) {
    if (command && starts_own_steps(command)) {
        write_quoted(out, " --wrap=", command, 1);
        return;
    }
    fputs(command ? " --wrap='srun" : " --wrap=\"${step:+srun", out);
    write_clocks(out, asked);
    write_quoted(out, command ? " sh -c " : " }$run\"' ", command ? command : id, 2);
    putc('\'', out);
}

/* `named` holds, for each server, the last task that listed it, counted from 1. */
static void write_nodes(const ew_simulation *simulation, size_t index, size_t *named, FILE *out) {
    const ew_berth *berths = simulation->timetable.placements[index].berths;
    uint32_t nodes = 0;
    for (uint32_t i = 0; i < simulation->list.tasks[index].pairs; i++) {
        if (named[berths[i].server] == index + 1)
            continue;
        named[berths[i].server] = index + 1;
        if (simulation->hosts_of)
            fprintf(out, "%s%s",
                    nodes ? "," : " --nodelist=", ew_host_name(simulation, berths[i].server));
        nodes++;
    }
    fprintf(out, " --nodes=%u --ntasks=%u", nodes, simulation->list.tasks[index].pairs);
}

static void write_job(const ew_simulation *simulation, size_t index, size_t *named, FILE *out) {
    const ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_placement *at = &simulation->timetable.placements[index];
    const request asked = request_of(simulation, index);
    write_quoted(out, "sbatch --job-name=", task->id, 1);
    fprintf(out, " --begin=now+%.0f --time=%.0f", floor(at->start_s),
            fmax(1, ceil((at->end_s - at->start_s) * (1 + simulation->options.time_margin) / 60)));
    write_nodes(simulation, index, named, out);
    write_request(out, &asked);
    uint32_t command = simulation->list.sources[index].command;
    write_step(out, &asked, task->id,
               command == EW_NONE ? NULL : ew_string_set_at(&simulation->list.texts, command));
    putc('\n', out);
}

bool ew_write_slurm(const ew_simulation *simulation, FILE *out) {
    size_t count = simulation->list.count;
    ew_sort_item *order = calloc(2 * count, sizeof *order);
    size_t *named = calloc(simulation->timetable.server_count, sizeof *named);
    bool ready = order && named, needs_program = false;
    for (uint32_t i = 0; ready && i < count; i++) {
        order[i] = (ew_sort_item){(uint64_t)(simulation->timetable.placements[i].start_s * 1e3), i};
        needs_program |= simulation->list.sources[i].command == EW_NONE;
    }
    fputs("#!/bin/sh\n# Written by evowatt schedule. Times count from when this script runs.\n"
          "set -eu\n",
          out);
    if (needs_program)
        fputs(PROGRAM_LINES, out);
    if (ready)
        ew_sort(order, order + count, count);
    for (size_t rank = 0; ready && rank < count; rank++)
        write_job(simulation, order[rank].index, named, out);
    free(order);
    free(named);
    return ready;
}

/* A script of sbatch commands. It is written, never run. */
#include <math.h>
#include <stdlib.h>

#include "base/sort.h"
#include "report/tables/schedule.h"

/* Slurm keeps --begin's offset in an int. */
static const double LATEST_BEGIN = 2e9;

ew_status ew_simulation_check_slurm(const ew_simulation *simulation, ew_error *error) {
    const ew_simulation_options *options = &simulation->options;
    if (options->default_core_mhz > 1e5 || options->default_mem_mhz > 1e5 ||
        options->time_margin > 100)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "the default clocks are in MHz, up to 100000, and --time-margin is up to 100");
    for (const ew_cluster_task *task = simulation->list.tasks;
         task < simulation->list.tasks + simulation->list.count; task++) {
        if (!task->points && !simulation->cluster.default_clocks &&
            (options->default_core_mhz < 10 || options->default_mem_mhz < 10))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "--slurm needs the GPUs' default clocks in MHz, to turn shares into "
                           "clocks; give --default-core-mhz and --default-mem-mhz");
        if (task->arrival_s > LATEST_BEGIN / 2)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "task '%s' arrives in over 30 years; for --slurm, count times from when "
                           "the script runs",
                           ew_show(task->id).text);
    }
    return EW_OK;
}

static void write_quoted(FILE *out, const char *before, const char *text) {
    fprintf(out, "%s'", before);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            putc(*text, out);
    putc('\'', out);
}

static void write_gpus(FILE *out, uint32_t count, double core_mhz, double mem_mhz) {
    fprintf(out, " --gpus=%u", count);
    /* Rounded up, so that a task is no slower than planned. */
    if (core_mhz > 0)
        fprintf(out, " --gpu-freq=%.0f", ceil(core_mhz - 1e-6));
    if (mem_mhz > 0)
        fprintf(out, "%smemory=%.0f", core_mhz > 0 ? "," : " --gpu-freq=", ceil(mem_mhz - 1e-6));
}

static void write_setting(FILE *out, const ew_cluster_task *task, const double *knobs) {
    const bool *uses = ew_model_samples(ew_program_of(task)->model)->uses;
    bool other_gpu_knob =
        uses[EW_KNOB_MEM_MHZ] || uses[EW_KNOB_POWER_LIMIT_W] || uses[EW_KNOB_GPU_SHARE];
    bool core_is_cpu = uses[EW_KNOB_THREADS] && !uses[EW_KNOB_CPU_MHZ] && !other_gpu_knob;
    double cpu_mhz = knobs[core_is_cpu ? EW_KNOB_CORE_MHZ : EW_KNOB_CPU_MHZ];
    if (other_gpu_knob || (uses[EW_KNOB_CORE_MHZ] && !core_is_cpu))
        write_gpus(out, task->pairs, knobs[EW_KNOB_CORE_MHZ], knobs[EW_KNOB_MEM_MHZ]);
    if (cpu_mhz > 0)
        fprintf(out, " --cpu-freq=%.0f", 1000 * cpu_mhz);
    if (uses[EW_KNOB_THREADS])
        fprintf(out, " --cpus-per-task=%.0f", knobs[EW_KNOB_THREADS]);
    if (uses[EW_KNOB_POWER_LIMIT_W] || uses[EW_KNOB_GPU_SHARE])
        fputs(" --export=ALL", out);
    if (uses[EW_KNOB_POWER_LIMIT_W])
        fprintf(out, ",EVOWATT_POWER_LIMIT_W=%g", knobs[EW_KNOB_POWER_LIMIT_W]);
    if (uses[EW_KNOB_GPU_SHARE])
        fprintf(out, ",EVOWATT_GPU_SHARE=%g", knobs[EW_KNOB_GPU_SHARE]);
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
    write_quoted(out, "sbatch --job-name=", task->id);
    fprintf(out, " --begin=now+%.0f --time=%.0f", floor(at->start_s),
            fmax(1, ceil((at->end_s - at->start_s) * (1 + simulation->options.time_margin) / 60)));
    write_nodes(simulation, index, named, out);
    if (task->points)
        write_setting(out, task, ew_setting_of(simulation, index)->knobs);
    else
        write_gpus(out, task->pairs, at->core * simulation->options.default_core_mhz,
                   at->mem * simulation->options.default_mem_mhz);
    uint32_t command = simulation->list.sources[index].command;
    if (command == EW_NONE)
        write_quoted(out, " -- \"$program\" ", task->id);
    else
        write_quoted(out, " --wrap=", ew_string_set_at(&simulation->list.texts, command));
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
        fputs(
            "program=${1:?name a batch script: each task without a command runs it with its id}\n",
            out);
    if (ready)
        ew_sort(order, order + count, count);
    for (size_t rank = 0; ready && rank < count; rank++)
        write_job(simulation, order[rank].index, named, out);
    free(order);
    free(named);
    return ready;
}

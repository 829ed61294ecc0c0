#include "cli/tune/knobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/strings/text.h"

enum { MOST_THREADS = 65536 };

#define IN_REQUEST(member) offsetof(knob_request, member)

const option_spec knob_options[] = {
    {"knob", "NAME=LIST", OPTION_TEXTS, IN_REQUEST(own),
     "values for {NAME}, with the default first; may be repeated"},
    {"threads", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_THREADS]),
     "thread counts, such as 1,2,4,8"},
    {"gpu-share", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_GPU_SHARE]),
     "the GPU's shares of the work, from 0 to 1"},
    {"set-clocks", NULL, OPTION_FLAG, IN_REQUEST(set_clocks),
     "allow the four options below; old values are restored afterwards"},
    {"cpu-mhz", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_CPU_MHZ]), "the CPU's clock"},
    {"core-mhz", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_CORE_MHZ]), "the GPUs' core clock"},
    {"mem-mhz", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_MEM_MHZ]), "the GPUs' memory clock"},
    {"power-limit-w", "LIST", OPTION_LIST, IN_REQUEST(lists[EW_KNOB_POWER_LIMIT_W]),
     "each GPU's power limit"},
    {0}};

static ew_status read_list(const char *list, ew_knob knob, double *values, size_t *count,
                           ew_error *error) {
    for (const char *at = list; strcmp(list, "auto") != 0 && at;) {
        char *end;
        double value = strtod(at, &end);
        bool fits = knob == EW_KNOB_GPU_SHARE ? value >= 0 && value <= 1
                    : knob == EW_KNOB_THREADS
                        ? value >= 1 && value <= MOST_THREADS && value == floor(value)
                        : value > 0 && isfinite(value);
        if (end == at || (*end && *end != ',') || !fits || *count == EW_MOST_LEVELS)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the levels of %s are auto, or up to %d %s with commas between; not '%s'",
                ew_knob_name(knob), EW_MOST_LEVELS,
                knob == EW_KNOB_GPU_SHARE ? "numbers from 0 to 1"
                : knob == EW_KNOB_THREADS ? "whole numbers from 1"
                                          : "numbers above 0",
                list);
        values[(*count)++] = value;
        at = *end ? end + 1 : NULL;
    }
    return EW_OK;
}

static ew_status read_parameter(const char *text, ew_arena *memory, ew_parameter *parameter,
                                ew_error *error) {
    size_t length = name_length(text);
    if (!length || text[length] != '=' || !text[length + 1])
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--knob needs a name and its values, such as batch=16,32,64; not '%s'",
                       ew_show(text).text);
    char *copy = ew_arena_format(memory, "%s", text);
    const char **values = ew_arena_allocate(memory, strlen(text), sizeof *values);
    if (!copy || !values)
        return EW_FAIL_MEMORY(error);
    *parameter = (ew_parameter){.name = strsep(&copy, "="), .values = values};
    while (copy)
        values[parameter->count++] = strsep(&copy, ",");
    return EW_OK;
}

/* {threads} and {gpu_share} mean the same whichever option lists them. */
static ew_status read_parameters(knob_request *request, ew_arena *memory, size_t *count,
                                 ew_error *error) {
    for (const char *const *text = request->own; text && *text; text++) {
        ew_parameter parameter;
        EW_TRY(read_parameter(*text, memory, &parameter, error));
        const char **list =
            strcmp(parameter.name, "threads") == 0     ? &request->lists[EW_KNOB_THREADS]
            : strcmp(parameter.name, "gpu_share") == 0 ? &request->lists[EW_KNOB_GPU_SHARE]
                                                       : NULL;
        if (list && *list)
            return EW_FAIL(error, EW_BAD_INPUT, "list %s only once", parameter.name);
        if (!list && *count == EW_MOST_PARAMETERS)
            return EW_FAIL(error, EW_BAD_INPUT, "give --knob at most %d times", EW_MOST_PARAMETERS);
        if (list)
            *list = strchr(*text, '=') + 1;
        else
            request->parameters[(*count)++] = parameter;
    }
    return EW_OK;
}

ew_status read_knob_request(knob_request *request, char **typed, ew_arena *memory,
                            ew_tune_options *options, tuned_command *command, ew_error *error) {
    const char **lists = request->lists;
    options->parameters = request->parameters;
    options->knobs = request->knobs;
    EW_TRY(read_parameters(request, memory, &options->parameter_count, error));
    EW_TRY(
        read_tuned_command(typed, options->parameters, options->parameter_count, command, error));
    const bool *used = command->places.used;
    if (options->parameter_count && !lists[EW_KNOB_THREADS] && used[THREADS_PLACE])
        lists[EW_KNOB_THREADS] = "auto";
    if (options->parameter_count && !lists[EW_KNOB_GPU_SHARE] &&
        (used[GPU_SHARE_PLACE] || used[CPU_SHARE_PLACE]))
        lists[EW_KNOB_GPU_SHARE] = "auto";
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
        if (!lists[knob])
            continue;
        ew_knob_levels *levels = &request->knobs[options->knob_count++];
        *levels = (ew_knob_levels){knob, request->levels[knob], 0};
        EW_TRY(read_list(lists[knob], knob, request->levels[knob], &levels->count, error));
    }
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (lists[ew_clock_knob(kind)] && !request->set_clocks)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "--%s changes the whole machine for a while; allow that with --set-clocks",
                ew_clock_option(kind));
    if (lists[EW_KNOB_GPU_SHARE] && !command->names_share)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--gpu-share needs {gpu_share} in the command, or a search with --devices "
                       "cpu,ID and no --split");
    return EW_OK;
}

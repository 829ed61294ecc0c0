#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "cli/tune/job.h"

static bool mentions(char *const *words, const char *text) {
    while (*words && !strstr(*words, text))
        words++;
    return *words;
}

/* The --split that shares a search between the CPU and one device, if it names just those. */
static char *split_pattern(char *const *words) {
    static const char JOINED[] = "--devices=";
    const char *list = "";
    for (char *const *word = words; *word; word++) {
        if (strcmp(*word, "--devices") == 0 && word[1])
            list = word[1];
        else if (strncmp(*word, JOINED, strlen(JOINED)) == 0)
            list = *word + strlen(JOINED);
    }
    const char *comma = strchr(list, ',');
    if (!comma || strchr(comma + 1, ',') || mentions(words, "--split"))
        return NULL;
    return strncmp(list, "cpu,", strlen("cpu,")) == 0 ? "--split={cpu_share},{gpu_share}"
           : strcmp(comma, ",cpu") == 0               ? "--split={gpu_share},{cpu_share}"
                                                      : NULL;
}

static bool is_own_search(char *const *words) {
    return strcmp(basename(words[0]), "evowatt") == 0 && words[1] &&
           (!strcmp(words[1], "select") || !strcmp(words[1], "score") ||
            !strcmp(words[1], "optimize"));
}

/* The program's name, if that is plain enough for any file. */
static const char *name_task(const char *path) {
    const char *name = basename(path);
    for (const char *at = name; *at; at++)
        if (*at < ' ' || *at >= '{')
            return "command";
    return *name ? name : "command";
}

ew_status read_tuned_command(char **typed, const ew_parameter *parameters, size_t count,
                             tuned_command *command, ew_error *error) {
    *command = (tuned_command){
        .typed = typed, .task = name_task(typed[0]), .is_search = is_own_search(typed)};
    EW_TRY(find_placeholders(typed, parameters, count, &command->places, error));
    const bool *used = command->places.used;
    command->names_threads = command->is_search || used[THREADS_PLACE];
    command->names_share = used[GPU_SHARE_PLACE] || used[CPU_SHARE_PLACE] ||
                           (command->is_search && split_pattern(typed));
    for (char **word = typed; *word; word++)
        command->identity = ew_hash(command->identity, *word, strlen(*word) + 1);
    return EW_OK;
}

/* A knob that is not in use stands at its top. */
static double value_of(const ew_tune_result *tuning, const ew_setting *setting, ew_knob knob) {
    if (!tuning->samples.uses[knob])
        return knob == EW_KNOB_THREADS ? ew_allowed_threads() : 1;
    return (setting ? setting : &tuning->highest)->knobs[knob];
}

/* An empty value that is a whole argument leaves it out, so that a flag can be a knob. */
static ew_status fill(const tuned_command *command, const ew_tune_result *tuning,
                      const ew_setting *setting, char **words, ew_arena *memory, ew_error *error) {
    double share = value_of(tuning, setting, EW_KNOB_GPU_SHARE);
    const double numbers[OWN_PLACES] = {value_of(tuning, setting, EW_KNOB_THREADS), share,
                                        1 - share};
    const char *values[OWN_PLACES + EW_MOST_PARAMETERS] = {0};
    char digits[OWN_PLACES][32], **kept = words;
    for (size_t i = 0; i < OWN_PLACES; i++) {
        snprintf(digits[i], sizeof digits[i], "%.10g", numbers[i]);
        values[i] = digits[i];
    }
    for (size_t i = 0; i < tuning->samples.parameter_count; i++)
        values[OWN_PLACES + i] =
            tuning->samples.parameters[i].values[setting ? setting->picks[i] : 0];
    for (char **word = words; *word; word++) {
        bool was_empty = !**word;
        if (!(*kept = fill_placeholders(&command->places, *word, values, memory)))
            return EW_FAIL_MEMORY(error);
        kept += **kept || was_empty;
    }
    *kept = NULL;
    return *words ? EW_OK : EW_FAIL(error, EW_BAD_INPUT, "empty values leave no command to run");
}

static ew_status fill_arguments(const tuned_command *command, const ew_tune_result *tuning,
                                const ew_setting *setting, ew_arena *memory, ew_process *made,
                                ew_error *error) {
    size_t count = 0;
    while (command->typed[count])
        count++;
    char **words = ew_arena_allocate(memory, count + 3, sizeof *words);
    if (!words)
        return EW_FAIL_MEMORY(error);
    memcpy(words, command->typed, count * sizeof *words);
    /* By default one of our searches balances its own work, and that is the one to beat. */
    if (setting && command->is_search && tuning->samples.uses[EW_KNOB_THREADS] &&
        !command->places.used[THREADS_PLACE])
        words[count++] = "--threads={threads}";
    if (setting && command->is_search && tuning->samples.uses[EW_KNOB_GPU_SHARE])
        words[count] = split_pattern(command->typed);
    made->arguments = words;
    return fill(command, tuning, setting, words, memory, error);
}

static bool is_first_of_core(int cpu) {
    char path[96];
    int first = cpu;
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    FILE *file = fopen(path, "re");
    if (file && fscanf(file, "%d", &first) != 1)
        first = cpu;
    if (file)
        fclose(file);
    return first == cpu;
}

/* A core of its own for each thread, as long as there are any. */
static void choose_cpus(int wanted, cpu_set_t *chosen) {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int round = 0; round < 2; round++)
        for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(chosen) < wanted; cpu++)
            if (CPU_ISSET(cpu, &allowed) && (round || is_first_of_core(cpu)))
                CPU_SET(cpu, chosen);
}

/* A command that takes no number of threads learns it as OpenMP and most run times do. */
static ew_status confine(int threads, ew_arena *memory, ew_process *made, ew_error *error) {
    char **environment = ew_arena_allocate(memory, 2, sizeof *environment);
    cpu_set_t *cpus = ew_arena_allocate(memory, 1, sizeof *cpus);
    if (!environment || !cpus ||
        !(*environment = ew_arena_format(memory, "OMP_NUM_THREADS=%d", threads)))
        return EW_FAIL_MEMORY(error);
    made->environment = environment;
    if (threads < ew_allowed_threads())
        choose_cpus(threads, cpus);
    made->cpus = CPU_COUNT(cpus) ? cpus : NULL;
    return EW_OK;
}

ew_status make_program(const tuned_command *command, const ew_tune_result *tuning,
                       const ew_setting *setting, ew_arena *memory, ew_process *made,
                       ew_error *error) {
    *made = (ew_process){0};
    EW_TRY(fill_arguments(command, tuning, setting, memory, made, error));
    if (!setting || command->names_threads || !tuning->samples.uses[EW_KNOB_THREADS])
        return EW_OK;
    return confine((int)setting->knobs[EW_KNOB_THREADS], memory, made, error);
}

bool runs_as_default(const tuned_command *command, const ew_tune_result *tuning,
                     const ew_setting *setting) {
    for (size_t i = 0; i < tuning->samples.parameter_count; i++)
        if (setting->picks[i])
            return false;
    if (tuning->samples.uses[EW_KNOB_GPU_SHARE] &&
        (command->is_search ||
         setting->knobs[EW_KNOB_GPU_SHARE] != value_of(tuning, NULL, EW_KNOB_GPU_SHARE)))
        return false;
    if (!tuning->samples.uses[EW_KNOB_THREADS])
        return true;
    if (command->places.used[THREADS_PLACE])
        return setting->knobs[EW_KNOB_THREADS] == value_of(tuning, NULL, EW_KNOB_THREADS);
    return setting->knobs[EW_KNOB_THREADS] == ew_allowed_threads() &&
           !(command->is_search ? mentions(command->typed, "--threads")
                                : !!getenv("OMP_NUM_THREADS"));
}

static void write_word(FILE *line, const char *word, bool first) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%=";
    /* As the first word, NAME=VALUE would be an assignment. */
    if (*word && !word[strspn(word, PLAIN)] && !(first && strchr(word, '='))) {
        fputs(word, line);
        return;
    }
    fputc('\'', line);
    for (; *word; word++)
        fprintf(line, *word == '\'' ? "'\\%c'" : "%c", *word);
    fputc('\'', line);
}

static void write_line(FILE *line, const ew_setting *setting, const ew_process *command) {
    const char *opening = "evowatt measure --set-clocks ";
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        if (setting->knobs[ew_clock_knob(kind)] != 0) {
            fprintf(line, "%s--%s %g ", opening, ew_clock_option(kind),
                    setting->knobs[ew_clock_knob(kind)]);
            opening = "";
        }
    }
    fputs(*opening ? "" : "-- ", line);
    if (command->environment)
        fprintf(line, "env %s ", command->environment[0]);
    const char *before = "taskset -c ";
    for (int cpu = 0; command->cpus && cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, command->cpus)) {
            fprintf(line, "%s%d", before, cpu);
            before = ",";
        }
    }
    for (char *const *word = command->arguments; *word; word++) {
        fputs(word > command->arguments || command->cpus ? " " : "", line);
        write_word(line, *word, word == command->arguments);
    }
}

char *shell_line(const tuned_command *command, const ew_tune_result *tuning) {
    ew_arena memory = {0};
    const ew_setting choice = tuning->choice;
    ew_process process;
    char *text = NULL;
    size_t size;
    FILE *line = make_program(command, tuning, &choice, &memory, &process, NULL) == EW_OK
                     ? open_memstream(&text, &size)
                     : NULL;
    if (line) {
        write_line(line, &choice, &process);
        fclose(line);
    }
    ew_arena_free(&memory);
    return text;
}

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "cli/tune/job.h"

static const char THREADS[] = "{threads}", GPU_SHARE[] = "{gpu_share}", CPU_SHARE[] = "{cpu_share}";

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

tuned_command read_command(char **typed) {
    bool is_search = is_own_search(typed);
    return (tuned_command){.typed = typed,
                           .task = name_task(typed[0]),
                           .is_search = is_search,
                           .names_threads = is_search || mentions(typed, THREADS),
                           .names_share = mentions(typed, GPU_SHARE) ||
                                          mentions(typed, CPU_SHARE) ||
                                          (is_search && split_pattern(typed))};
}

/* A knob that is not in use stands at its top. */
static double value_of(const ew_tune_result *tuning, const ew_setting *setting, ew_knob knob) {
    if (!tuning->samples.uses[knob])
        return knob == EW_KNOB_THREADS ? ew_allowed_threads() : 1;
    return (setting ? setting : &tuning->highest)->knobs[knob];
}

static char *fill(const char *word, double threads, double share, ew_arena *memory) {
    const char *const names[] = {THREADS, GPU_SHARE, CPU_SHARE};
    const double values[] = {threads, share, 1 - share};
    /* No number is more than twice as long as its name. */
    char *made = ew_arena_allocate(memory, 2 * strlen(word) + 1, 1), *end = made;
    while (made && *word) {
        size_t i = 0;
        while (i < 3 && strncmp(word, names[i], strlen(names[i])) != 0)
            i++;
        if (i < 3) {
            end += sprintf(end, "%.10g", values[i]);
            word += strlen(names[i]);
        } else {
            *end++ = *word++;
        }
    }
    return made;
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
        !mentions(command->typed, THREADS))
        words[count++] = "--threads={threads}";
    if (setting && command->is_search && tuning->samples.uses[EW_KNOB_GPU_SHARE])
        words[count] = split_pattern(command->typed);
    for (char **word = words; *word; word++)
        if (!(*word = fill(*word, value_of(tuning, setting, EW_KNOB_THREADS),
                           value_of(tuning, setting, EW_KNOB_GPU_SHARE), memory)))
            return EW_FAIL_MEMORY(error);
    made->arguments = words;
    return EW_OK;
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
    if (tuning->samples.uses[EW_KNOB_GPU_SHARE] &&
        (command->is_search ||
         setting->knobs[EW_KNOB_GPU_SHARE] != value_of(tuning, NULL, EW_KNOB_GPU_SHARE)))
        return false;
    if (!tuning->samples.uses[EW_KNOB_THREADS])
        return true;
    if (mentions(command->typed, THREADS))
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

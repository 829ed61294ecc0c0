#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "cli/tune/job.h"

static const char THREADS[] = "{threads}", GPU_SHARE[] = "{gpu_share}", CPU_SHARE[] = "{cpu_share}";
enum { NUMBER_TEXT = 32 };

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

void read_command(tune_job *job, char **typed) {
    job->typed = typed;
    job->task = name_task(typed[0]);
    job->is_search = is_own_search(typed);
    job->names_threads = job->is_search || mentions(typed, THREADS);
    job->names_share = mentions(typed, GPU_SHARE) || mentions(typed, CPU_SHARE) ||
                       (job->is_search && split_pattern(typed));
}

/* A knob that is not in use stands at its top. */
static double value_of(const tune_job *job, const ew_setting *setting, ew_knob knob) {
    const knob_levels *levels = &job->levels[knob];
    if (!levels->count)
        return knob == EW_KNOB_THREADS ? ew_allowed_threads() : 1;
    return setting ? setting->knobs[knob] : levels->values[levels->count - 1];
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

static ew_status fill_arguments(const tune_job *job, const ew_setting *setting, ew_arena *memory,
                                program *made, ew_error *error) {
    size_t count = 0;
    while (job->typed[count])
        count++;
    char **words = ew_arena_allocate(memory, count + 3, sizeof *words);
    if (!words)
        return EW_FAIL_MEMORY(error);
    memcpy(words, job->typed, count * sizeof *words);
    /* By default one of our searches balances its own work, and that is the one to beat. */
    if (setting && job->is_search && job->levels[EW_KNOB_THREADS].count &&
        !mentions(job->typed, THREADS))
        words[count++] = "--threads={threads}";
    if (setting && job->is_search && job->levels[EW_KNOB_GPU_SHARE].count)
        words[count] = split_pattern(job->typed);
    for (char **word = words; *word; word++)
        if (!(*word = fill(*word, value_of(job, setting, EW_KNOB_THREADS),
                           value_of(job, setting, EW_KNOB_GPU_SHARE), memory)))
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
static ew_status confine(int threads, ew_arena *memory, program *made, ew_error *error) {
    static const char NAME[] = "OMP_NUM_THREADS=";
    char **environment = ew_arena_allocate(memory, 2, sizeof *environment);
    char *entry = ew_arena_allocate(memory, sizeof NAME + NUMBER_TEXT, 1);
    cpu_set_t *cpus = ew_arena_allocate(memory, 1, sizeof *cpus);
    if (!environment || !entry || !cpus)
        return EW_FAIL_MEMORY(error);
    sprintf(environment[0] = entry, "%s%d", NAME, threads);
    made->environment = environment;
    if (threads < ew_allowed_threads())
        choose_cpus(threads, cpus);
    made->cpus = CPU_COUNT(cpus) ? cpus : NULL;
    return EW_OK;
}

ew_status make_program(const tune_job *job, const ew_setting *setting, ew_arena *memory,
                       program *made, ew_error *error) {
    *made = (program){0};
    EW_TRY(fill_arguments(job, setting, memory, made, error));
    if (!setting || job->names_threads || !job->levels[EW_KNOB_THREADS].count)
        return EW_OK;
    return confine((int)setting->knobs[EW_KNOB_THREADS], memory, made, error);
}

bool is_default(const tune_job *job, const ew_setting *setting) {
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (setting->knobs[CLOCK_KNOBS[kind]] != 0)
            return false;
    if (job->levels[EW_KNOB_GPU_SHARE].count &&
        (job->is_search ||
         setting->knobs[EW_KNOB_GPU_SHARE] != value_of(job, NULL, EW_KNOB_GPU_SHARE)))
        return false;
    if (!job->levels[EW_KNOB_THREADS].count)
        return true;
    if (mentions(job->typed, THREADS))
        return setting->knobs[EW_KNOB_THREADS] == value_of(job, NULL, EW_KNOB_THREADS);
    return setting->knobs[EW_KNOB_THREADS] == ew_allowed_threads() &&
           !(job->is_search ? mentions(job->typed, "--threads") : !!getenv("OMP_NUM_THREADS"));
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

static void write_line(FILE *line, const ew_setting *setting, const program *command) {
    const char *opening = "evowatt measure --set-clocks ";
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        if (setting->knobs[CLOCK_KNOBS[kind]] != 0) {
            fprintf(line, "%s--%s %g ", opening, clock_option(kind),
                    setting->knobs[CLOCK_KNOBS[kind]]);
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

char *shell_line(const tune_job *job, const ew_setting *setting) {
    ew_arena memory = {0};
    program command;
    char *text = NULL;
    size_t size;
    FILE *line = make_program(job, setting, &memory, &command, NULL) == EW_OK
                     ? open_memstream(&text, &size)
                     : NULL;
    if (line) {
        write_line(line, setting, &command);
        fclose(line);
    }
    ew_arena_free(&memory);
    return text;
}

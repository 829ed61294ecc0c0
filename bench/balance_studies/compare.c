/* Runs a study under each rule, and checks every answer against a serial run's. */
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/balance_studies/ranks.h"
#include "bench/balance_studies/rules.h"
#include "bench/balance_studies/team.h"
#include "evowatt/balance.h"

static const char USAGE[] =
    "options:\n"
    "  --workers LIST  such as cpu,opencl:0,cuda:0 (cpu,cpu); ranks get equal parts of the list\n"
    "  --rules LIST    of equal, authors, balancer, or the first worker's fixed share, from 0 to "
    "1\n"
    "                  (equal,authors,balancer)\n"
    "  --pin           keep each worker on a core of its own\n"
    "  --rows N        up to 40000\n"
    "  --rounds N      up to 40000 (200)";

typedef struct run {
    const study *subject;
    problem task;
    ranks ranks;
    team *team;
    char *ids[MOST_WORKERS], *rules[MOST_WORKERS];
    int workers, rule_count;
    bool pinned;
    size_t cuts[MOST_WORKERS + 1];
    double rule_seconds; /* spent on deciding */
} run;

/* A launcher ends the other ranks when one exits so. */
void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fflush(stdout);
    _exit(status);
}

float *new_floats(size_t count) {
    float *floats = calloc(count, sizeof *floats);
    if (!floats)
        fail(1, "out of memory; use fewer --rows or --rounds");
    return floats;
}

static void restart(problem *task) {
    memcpy(task->state, task->first, task->rows * task->width * sizeof(float));
    task->round = 0;
}

static void end_round(problem *task) {
    float *old = task->state;
    task->state = task->next;
    task->next = old;
    task->round++;
}

/* The loop that a balanced program has. Returns its seconds. */
static double run_rule(run *self, const char *rule) {
    problem *task = &self->task;
    size_t *cuts = self->cuts;
    int each = self->workers / self->ranks.count, first = self->ranks.own * each;
    bool authors = strcmp(rule, "authors") == 0;
    double seconds[MOST_WORKERS], start = ew_clock_seconds();
    ew_balancer *balancer = NULL;
    if (strcmp(rule, "balancer") == 0 && !(balancer = ew_balancer_new(task->rows, self->workers)))
        fail(1, "out of memory");
    self->rule_seconds = 0;
    for (restart(task); task->round < task->rounds; end_round(task)) {
        for (int worker = 0; balancer && worker < self->workers; worker++)
            ew_balancer_range(balancer, worker, &cuts[worker], &cuts[worker + 1]);
        team_run(self->team, cuts + first, seconds + first);
        ranks_gather(self->ranks, each, cuts, task, seconds);
        double before = ew_clock_seconds();
        if (balancer)
            ew_balancer_update(balancer, seconds);
        else if (authors)
            split_by_rates(self->workers, seconds, 1, cuts);
        self->rule_seconds += ew_clock_seconds() - before;
    }
    ew_balancer_free(balancer);
    return ew_clock_seconds() - start;
}

static void set_first_cuts(run *self, const char *rule) {
    size_t rows = self->task.rows;
    split_equally(rows, self->workers, self->cuts);
    if (!strcmp(rule, "equal") || !strcmp(rule, "authors") || !strcmp(rule, "balancer"))
        return;
    char *end;
    double share = strtod(rule, &end);
    if (*end || !(share >= 0 && share <= 1) || self->workers < 2)
        fail(2, "'%s' is no rule for these workers; %s", rule, USAGE);
    size_t taken = (size_t)lround(share * (double)rows);
    split_equally(rows - taken, self->workers - 1, self->cuts + 1);
    for (int cut = 1; cut <= self->workers; cut++)
        self->cuts[cut] += taken;
}

static int read_list(char *text, char **entries) {
    int count = 0;
    do {
        char *entry = strsep(&text, ",");
        if (!*entry || count == MOST_WORKERS)
            fail(2, "a list has 1 to %d entries, and none is empty; %s", MOST_WORKERS, USAGE);
        entries[count++] = entry;
    } while (text);
    return count;
}

static size_t read_count(const char *text) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > 40000)
        fail(2, "'%s' is no count from 1 to 40000", text);
    return (size_t)count;
}

static void read_options(run *self, int count, char **arguments) {
    static const struct option options[] = {{"workers", required_argument, NULL, 'w'},
                                            {"rules", required_argument, NULL, 'r'},
                                            {"rows", required_argument, NULL, 'n'},
                                            {"rounds", required_argument, NULL, 'i'},
                                            {"pin", no_argument, NULL, 'p'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(count, arguments, "", options, NULL)) != -1;)
        if (option == 'w')
            self->workers = read_list(optarg, self->ids);
        else if (option == 'r')
            self->rule_count = read_list(optarg, self->rules);
        else if (option == 'p')
            self->pinned = true;
        else if (option == 'n' || option == 'i')
            *(option == 'n' ? &self->task.rows : &self->task.rounds) = read_count(optarg);
        else
            fail(option == 'h' ? 0 : 2, "%s", USAGE);
    if (optind < count)
        fail(2, "'%s' is no option; %s", arguments[optind], USAGE);
    if (self->workers % self->ranks.count)
        fail(2, "%d workers cannot be dealt to %d ranks; give --workers as many for each",
             self->workers, self->ranks.count);
    for (int i = 0; i < self->rule_count; i++)
        set_first_cuts(self, self->rules[i]);
}

static float *solve_serially(run *self) {
    problem *task = &self->task;
    size_t count = task->rows * task->width;
    double start = ew_clock_seconds(), sum = 0;
    for (restart(task); task->round < task->rounds; end_round(task))
        self->subject->compute(task, 0, task->rows);
    for (size_t i = 0; i < count; i++)
        sum += (double)(1 + i % 10) * task->state[i];
    if (self->ranks.own == 0)
        printf(
            "serial: %.4f seconds, checksum %.10g\n\nrule        seconds   deciding  last rows\n",
            ew_clock_seconds() - start, sum);
    return memcpy(new_floats(count), task->state, count * sizeof(float));
}

static void print_run(const run *self, const char *rule, double seconds) {
    printf("%-9s %9.4f %10.6f ", rule, seconds, self->rule_seconds);
    for (int worker = 0; worker < self->workers; worker++)
        printf(" %zu", self->cuts[worker + 1] - self->cuts[worker]);
    putchar('\n');
}

int compare_rules(const study *subject, int count, char **arguments) {
    run self = {.subject = subject,
                .task = {.rows = subject->usual_rows, .rounds = 200},
                .ranks = ranks_join(),
                .ids = {"cpu", "cpu"},
                .rules = {"equal", "authors", "balancer"},
                .workers = 2,
                .rule_count = 3};
    problem *task = &self.task;
    read_options(&self, count, arguments);
    subject->prepare(task);
    task->state = new_floats(task->rows * task->width);
    task->next = new_floats(task->rows * task->width);
    int each = self.workers / self.ranks.count, first = self.ranks.own * each;
    self.team = team_new(subject, task, self.ids + first, each, self.pinned);
    float *answer = solve_serially(&self);
    for (int i = 0; i < self.rule_count; i++) {
        set_first_cuts(&self, self.rules[i]);
        ranks_wait();
        double seconds = run_rule(&self, self.rules[i]);
        if (memcmp(answer, task->state, task->rows * task->width * sizeof(float)) != 0)
            fail(1, "under the rule '%s' the answer differs from the serial one", self.rules[i]);
        if (self.ranks.own == 0)
            print_run(&self, self.rules[i], seconds);
    }
    if (self.ranks.own == 0)
        puts("\nEvery answer equals the serial one, bit for bit.");
    team_free(self.team);
    float *arrays[] = {answer, task->constants, task->first, task->state, task->next};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    ranks_leave();
    return 0;
}

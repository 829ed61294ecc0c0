/* What a case study is: rounds, in each of which the workers compute their rows of a new state from
 * the old one. Link one with compare.c, team.c and one of ranks_*.c. */
#ifndef EW_BENCH_BALANCE_STUDIES_STUDY_H
#define EW_BENCH_BALANCE_STUDIES_STUDY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct problem {
    size_t rows, width; /* of a state, in floats */
    size_t rounds, round;
    float *constants;
    size_t constant_count;
    float *first, *state, *next;
} problem;

typedef struct study {
    size_t usual_rows;
    /* Given the rows and the rounds, sets the width, the constants and the first state. */
    void (*prepare)(problem *task);
    void (*compute)(const problem *task, size_t begin, size_t end);
    /* The same for a device, a thread for each float. Its input is the words begin, end, rows and
     * round, and then the old state's rows: those of the range, or all up to its end. */
    const char *kernel;
    bool reads_earlier_rows;
} study;

/* Runs the study under each rule. Returns the exit status. */
int compare_rules(const study *subject, int count, char **arguments);

/* Prints the message, and ends the program on all ranks. */
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
float *new_floats(size_t count);

#endif

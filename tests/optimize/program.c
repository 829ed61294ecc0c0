/* Behaves as users' programs do, well or badly. It sums (x - 1)^2 over each line.
 *   program HABITS [FILE]
 * HABITS holds any of: flush, once, whole (all input is one point), chatty, pair (a second
 * objective), limit (a constraint), and what it does where the first variable is below 0: nan,
 * crash, hang, babble. With flaky it crashes the first time that it finds no FILE. A hang writes
 * the process's id to FILE. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *habits, *file;

static bool has(const char *habit) {
    return strstr(habits, habit) != NULL;
}

static bool leave_mark(const char *mode) {
    FILE *mark = file ? fopen(file, mode) : NULL;
    if (!mark)
        return false;
    fprintf(mark, "%d\n", (int)getpid());
    fclose(mark);
    return true;
}

static void answer(char *text) {
    double first = strtod(text, NULL), sum = 0;
    for (char *end;; text = end) {
        double x = strtod(text, &end);
        if (end == text)
            break;
        sum += (x - 1) * (x - 1);
    }
    if ((first < 0 && has("crash")) || (has("flaky") && leave_mark("wx")))
        raise(SIGKILL);
    if (first < 0 && has("hang")) {
        leave_mark("a");
        sleep(600);
    }
    if (first < 0 && (has("nan") || has("babble")))
        fputs(has("nan") ? "NaN" : "no luck\033[2J", stdout);
    else
        printf("%.17g", sum);
    if (has("pair"))
        printf(" %.17g", (first - 3) * (first - 3));
    if (has("limit"))
        printf(", %.17g", 2 - first);
    puts(has("chatty") ? "\n42" : "\r");
}

int main(int count, char **arguments) {
    habits = arguments[1];
    file = count > 2 ? arguments[2] : NULL;
    char *line = NULL;
    size_t size = 0;
    while (getdelim(&line, &size, has("whole") ? '\0' : '\n', stdin) > 0) {
        answer(line);
        if (has("flush"))
            fflush(stdout);
        if (has("once"))
            break;
    }
    free(line);
    return 0;
}

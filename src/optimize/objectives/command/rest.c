#include "optimize/objectives/command/rest.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_BYTES = 512, MOST_PROCESSES = 64 };

typedef enum activity { WORKS, AWAITS_INPUT, AWAITS_OTHERS, UNTOLD } activity;

static bool read_facts(long id, long thread, const char *name, char text[TEXT_BYTES]) {
    snprintf(text, TEXT_BYTES, "/proc/%ld/task/%ld/%s", id, thread, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, TEXT_BYTES - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* A negative `pipe` stands for any pipe. */
static bool is_pipe(long id, long file, int pipe, char path[TEXT_BYTES]) {
    struct stat theirs, ours;
    snprintf(path, TEXT_BYTES, "/proc/%ld/fd/%ld", id, file);
    return stat(path, &theirs) == 0 && S_ISFIFO(theirs.st_mode) &&
           (pipe < 0 || (fstat(pipe, &ours) == 0 && ours.st_ino == theirs.st_ino));
}

static activity thread_activity(long id, long thread, int input) {
    char text[TEXT_BYTES], *end;
    if (!read_facts(id, thread, "syscall", text))
        return UNTOLD;
    long call = strtol(text, &end, 10), first = (long)strtoul(end, NULL, 16);
    switch (end == text ? -1 : call) {
    case SYS_read:
    case SYS_readv:
    case SYS_splice:
        return is_pipe(id, first, input, text) ? AWAITS_INPUT : AWAITS_OTHERS;
#ifdef SYS_select
    case SYS_select:
    case SYS_poll:
    case SYS_epoll_wait:
#endif
    case SYS_pselect6:
    case SYS_ppoll:
    case SYS_epoll_pwait:
        if (first == 0) /* a wait for no file is a way to sleep */
            return WORKS;
        return is_pipe(id, STDIN_FILENO, input, text) ? AWAITS_INPUT : AWAITS_OTHERS;
    case -1:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return WORKS;
    default:
        return AWAITS_OTHERS;
    }
}

/* Java and Go, among others, read in another thread than the first. */
static bool any_thread_awaits_input(long id, int input) {
    char path[TEXT_BYTES];
    snprintf(path, sizeof path, "/proc/%ld/task", id);
    DIR *threads = opendir(path);
    bool found = false;
    for (const struct dirent *entry; threads && !found && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        found = thread > 0 && thread != id && thread_activity(id, thread, input) == AWAITS_INPUT;
    }
    if (threads)
        closedir(threads);
    return found;
}

static activity process_activity(long id, int input) {
    char text[TEXT_BYTES];
    activity first = thread_activity(id, id, input);
    if (first == AWAITS_OTHERS)
        return any_thread_awaits_input(id, input) ? AWAITS_INPUT : first;
    if (first != UNTOLD)
        return first;
    const char *name_end = read_facts(id, id, "stat", text) ? strrchr(text, ')') : NULL;
    if (name_end)
        return strncmp(name_end, ") S", 3) == 0 ? UNTOLD : WORKS;
    return access("/proc/self/task", F_OK) == 0 ? WORKS : UNTOLD;
}

static bool has_lost_its_reader(long id) {
    char path[TEXT_BYTES];
    if (!is_pipe(id, STDOUT_FILENO, -1, path))
        return false;
    struct pollfd output = {open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC), 0, 0};
    bool lost = poll(&output, 1, 0) > 0;
    if (output.fd >= 0)
        close(output.fd);
    return lost;
}

ew_command_rest ew_child_rest(const ew_command_child *child) {
    char text[TEXT_BYTES];
    long family[MOST_PROCESSES] = {child->id};
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        read_facts(family[i], family[i], "children", text);
        for (char *at = text; count < MOST_PROCESSES && (family[count] = strtol(at, &at, 10)) > 0;)
            count++;
    }
    bool seen[UNTOLD + 1] = {false};
    long reader = 0;
    /* Children come first, since one that exits wakes its parent. */
    while (count-- > 0) {
        activity found = process_activity(family[count], child->unread);
        seen[found] = true;
        reader = found == AWAITS_INPUT ? family[count] : reader;
    }
    if (!reader)
        return seen[UNTOLD] && !seen[WORKS] ? EW_REST_UNKNOWN : EW_REST_NONE;
    if (has_lost_its_reader(reader))
        return EW_REST_UNHEARD;
    return seen[WORKS] ? EW_REST_PARTLY : EW_REST_WHOLLY;
}

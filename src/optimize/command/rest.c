#include "optimize/command/rest.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 512, MOST_PROCESSES = 64 };

static bool read_facts(long id, const char *name, char text[TEXT_BYTES]) {
    snprintf(text, TEXT_BYTES, "/proc/%ld/task/%ld/%s", id, id, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, TEXT_BYTES - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

bool ew_process_rests(pid_t id) {
    char text[TEXT_BYTES];
    long family[MOST_PROCESSES] = {id};
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        read_facts(family[i], "children", text);
        for (char *at = text; count < MOST_PROCESSES && (family[count] = strtol(at, &at, 10)) > 0;)
            count++;
    }
    /* Children come first, since one that exits wakes its parent. */
    while (count-- > 0) {
        const char *name_end = read_facts(family[count], "stat", text) ? strrchr(text, ')') : NULL;
        if (name_end ? strncmp(name_end, ") S", 3) != 0 : count > 0)
            return false;
    }
    return true;
}

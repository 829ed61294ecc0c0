/* Tells a program that waits for more input from one that is on its way out. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_REST_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_REST_H

#include "optimize/objectives/command/child.h"

typedef enum ew_command_rest {
    EW_REST_NONE,    /* no process waits for the input */
    EW_REST_PARTLY,  /* one does, while another works or sleeps for a set time */
    EW_REST_WHOLLY,  /* one does, and the others wait too */
    EW_REST_UNKNOWN, /* all are asleep, and /proc does not tell why */
    EW_REST_UNHEARD, /* one waits for the input, but the program that it feeds has ended */
} ew_command_rest;

/* Of the child and its descendants. */
ew_command_rest ew_child_rest(const ew_command_child *child);

#endif

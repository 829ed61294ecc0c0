/* Tells a program that waits for more input from one that is on its way out. */
#ifndef EW_OPTIMIZE_COMMAND_REST_H
#define EW_OPTIMIZE_COMMAND_REST_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether the process and its descendants are all asleep. True where /proc does not tell. */
bool ew_process_rests(pid_t id);

#endif

/* Notices that copies of a command may be using one scratch file. Only the copies of one MPI rank
 * are compared. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_SCRATCH_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_SCRATCH_H

#include <stdbool.h>

typedef struct ew_scratch_watch ew_scratch_watch;

/* Watches the current folder, its subfolders and the temporary folder. NULL if it cannot, which the
 * other calls accept. */
ew_scratch_watch *ew_scratch_watch_new(void);
void ew_scratch_watch_free(ew_scratch_watch *watch);
/* Whether a file there has been written more than once, and read. The kernel does not say by whom.
 */
bool ew_scratch_is_reused(ew_scratch_watch *watch);

#endif

/* The values in sacct's cells. Each function gives NaN for a text that is no such value. */
#ifndef EW_IO_SCHEDULE_SACCT_VALUES_H
#define EW_IO_SCHEDULE_SACCT_VALUES_H

#include "base/strings/text.h"

/* Empty, or a word such as Unknown. */
bool ew_sacct_is_unset(ew_text text);

/* Times carry no zone, so they are read as UTC. SLURM_TIME_FORMAT=%s gives plain seconds. */
double ew_sacct_moment(ew_text text);
/* [DD-[HH:]]MM:SS, or plain seconds. */
double ew_sacct_duration(ew_text text);
/* A number from 0, perhaps with a suffix such as K, which stands for a power of `kilo`. */
double ew_sacct_amount(ew_text text, double kilo);

/* A list of TRES is like cpu=8,gres/gpu=2,gres/gpu:a100=2,node=1. This gives one's value, whose
 * start is NULL if the list lacks it. */
ew_text ew_sacct_resource(ew_text list, const char *name);
bool ew_sacct_is_resource_list(ew_text list);
/* In such a list, and in the older kind, which is like gpu:a100:2,nic:1. */
double ew_sacct_tres_gpus(ew_text list);
double ew_sacct_gres_gpus(ew_text list);

#endif

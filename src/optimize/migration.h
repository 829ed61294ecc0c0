#ifndef EW_OPTIMIZE_MIGRATION_H
#define EW_OPTIMIZE_MIGRATION_H

#include "evowatt/optimize.h"

enum { EW_MOST_NEIGHBOURS = 4 };

/* Whom an island hears from: on a ring the one before it, and on a torus the four around it in
 * the squarest grid that the islands fill. Returns how many they are. */
size_t ew_list_neighbours(ew_topology topology, uint32_t islands, uint32_t island,
                          uint32_t neighbours[EW_MOST_NEIGHBOURS]);

/* Call it with all islands at the same generation. */
void ew_migrate(ew_optimizer *optimizer);

#endif

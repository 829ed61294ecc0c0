/* The best trade-offs that a search has found, for two minimised objectives. */
#ifndef EW_EVOLVE_PARETO_FRONT_H
#define EW_EVOLVE_PARETO_FRONT_H

#include "base/record.h"
#include "evolve/pareto/ranking.h"

/* Points rise in the second objective, and so fall in the first. Each has an opaque genome. */
typedef struct ew_front {
    uint32_t count, capacity;
    size_t genome_size;
    ew_point reference; /* bounds the hypervolume */
    ew_point *points;
    unsigned char *genomes;
} ew_front;

/* Returns false without memory. */
bool ew_front_init(ew_front *front, uint32_t capacity, size_t genome_size, ew_point reference);
void ew_front_free(ew_front *front);

/* Keeps the point unless a kept one is as good in both objectives. A full front drops the
 * point that adds least hypervolume, so the hypervolume never falls. */
void ew_front_offer(ew_front *front, ew_point point, const void *genome);

static inline void *ew_front_genome(const ew_front *front, size_t index) {
    return front->genomes + index * front->genome_size;
}

/* The area that the points dominate, up to the reference. */
double ew_front_hypervolume(const ew_front *front);

#endif

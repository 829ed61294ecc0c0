/* The frameworks that a counter knows, and the search for their signs. */
#ifndef EW_TOOLS_CODESTAT_SIGNS_H
#define EW_TOOLS_CODESTAT_SIGNS_H

#include "base/arena.h"
#include "evowatt/codestat.h"

enum { EW_PATTERN_BUCKETS = 1024, EW_LONGEST_NAME = 255 };

typedef struct ew_sign_pattern {
    const struct ew_sign_pattern *next;
    unsigned framework; /* its bit */
    size_t plain;       /* characters before the first wildcard */
    char text[];
} ew_sign_pattern;

/* Zero is empty. */
typedef struct ew_signs {
    const char *names[EW_MOST_FRAMEWORKS], *titles[EW_MOST_FRAMEWORKS];
    size_t count;
    /* By their first two characters, which rule out nearly every word of a source. */
    const ew_sign_pattern *buckets[EW_SIGNS][EW_PATTERN_BUCKETS];
    const ew_sign_pattern *quoted; /* these are sought anywhere in a string */
    ew_arena memory;
} ew_signs;

/* Ends with a NULL name. */
extern const ew_framework ew_built_in_frameworks[];

/* Five bits of each character are the same for both cases of a letter. */
static inline size_t ew_bucket_of(const char *word) {
    return (size_t)(word[0] & 31) << 5 | (size_t)(word[1] & 31);
}

ew_status ew_signs_add(ew_signs *signs, const ew_framework *framework, ew_error *error);

/* A bit for each framework that has such a sign. */
unsigned ew_signs_find(const ew_signs *signs, ew_sign sign, const char *word, size_t length,
                       bool any_case);
unsigned ew_signs_find_quoted(const ew_signs *signs, const char *text, size_t length);

#endif

/* Compares columns with the target, to find its copies, serial numbers and subjects. */
#ifndef EW_TABLE_SCREEN_SCREEN_H
#define EW_TABLE_SCREEN_SCREEN_H

#include "base/arena.h"
#include "base/sort.h"
#include "table/typing.h"

/* The kept rows that share a value of a column. */
typedef struct ew_column_level {
    double value; /* a number, or the code of a category */
    uint32_t start, size;
    uint32_t stratum, agreeing; /* the commonest among them, and its count of rows */
} ew_column_level;

/* What a profile takes for a row's value. All zero is its whole cell. */
typedef struct ew_column_reading {
    uint32_t first_part, parts; /* of a name such as P03_v2; the same parts are one category */
    bool gap_is_value;          /* the value is then only whether the row has one */
} ew_column_reading;

/* A column's different values, ascending. */
typedef struct ew_profile {
    ew_grid_column column;
    ew_column_reading reading;
    ew_column_kind kind;
    size_t present, count; /* of rows with a value, and of levels */
    ew_sort_item *items;   /* those rows, by level and then by stratum */
    ew_column_level *levels;
    uint32_t *level_of; /* for each kept row; EW_NONE for a gap */
    bool whole;         /* no number has a fraction */
    size_t strays;      /* rows outside their level's stratum */
    size_t repeated;    /* rows in levels of two or more */
    double *surprise;   /* for each stratum, minus the logarithm of its share of those rows */
} ew_profile;

/* What is compared to see whether a column is like the others. */
typedef struct ew_outline {
    ew_column_kind kind;
    size_t count;
    double least, most;
} ew_outline;

enum { EW_PROBES = 8, EW_LEVEL_PROBES = 16, EW_OUTLINES = 48 };

typedef struct ew_table_screen {
    ew_typing *typing;
    ew_arena memory;
    /* A stratum is a class, or the rank of a numeric target's value. Without a target there is one.
     */
    size_t stratum_count;
    uint32_t *strata; /* for each kept row */
    uint32_t *sizes;  /* for each stratum */
    uint32_t *counts; /* scratch, as long as the kept rows */
    double *sums;     /* scratch, five times as long */
    ew_sort_item *spare;
    size_t features, whole_columns, word_columns; /* those that are tried */
    /* Many whole numbers follow the target, as counts of unequal depth do. Then some look like
     * identifiers by chance, and only a regular pattern counts. */
    bool crowded;

    /* Rows of the table that the quick tests look at. */
    uint32_t *stratum_of_row; /* for each row of the table; EW_NONE if it was left out */
    uint32_t order_probes[2][2 * EW_PROBES], level_probes[EW_LEVEL_PROBES];
    size_t order_probe_counts[2], level_probe_count;

    ew_profile profile, other;
    ew_outline outlines[EW_OUTLINES];
    size_t outline_count;
    bool outlined;
} ew_table_screen;

/* profile.c. These give false without memory. Free `memory` even then. */
bool ew_screen_start(ew_table_screen *screen, ew_typing *typing);
bool ew_profile_column(ew_table_screen *screen, const ew_typed_grid *typed, size_t index);
bool ew_profile_column_as(ew_table_screen *screen, const ew_typed_grid *typed, size_t index,
                          ew_column_reading reading);

/* Whether most features have about the profiled column's range, and from `fewest` to twice as many
 * values, as genotypes, scores and pixels have. */
bool ew_is_of_common_sort(ew_table_screen *screen, size_t fewest);
/* The same, in a table of over 20 features. */
static inline bool ew_is_like_others(ew_table_screen *screen, size_t fewest) {
    return screen->features > 20 && ew_is_of_common_sort(screen, fewest);
}
/* Whether most features, and over 20, are whole numbers. */
static inline bool ew_is_table_of_counts(const ew_table_screen *screen) {
    return screen->whole_columns > 20 && 2 * screen->whole_columns > screen->features;
}
/* The share of the steps from level to level that are as short as the shortest. */
double ew_share_of_equal_steps(const ew_profile *profile);

/* evidence.c. Evidence is the logarithm of a likelihood ratio against a shuffled target, so chance
 * reaches x at most once in e^x tries. */
double ew_natural_log(double x);
/* What it costs the evidence that `count` of the rows break the pattern. */
double ew_cost_of_exceptions(size_t count, size_t rows);
double ew_evidence_of_nesting(const ew_profile *profile);
/* Of the strata coming in runs when the rows are in the profile's order. */
double ew_evidence_of_runs(const ew_table_screen *screen, size_t *runs);
/* Of `freedom` parameters explaining this share of a numeric target's variance. */
double ew_evidence_of_share(const ew_profile *profile, double share, size_t freedom);

/* What the levels say of a numeric target's ranks, as shares of their variance. */
typedef struct ew_rank_shares {
    double by_levels;
    double by_line;  /* through the ranks of the levels */
    double by_jumps; /* from each level to the next: about `by_levels` if their order is random */
} ew_rank_shares;
ew_rank_shares ew_explain_ranks(const ew_table_screen *screen);

/* Whether chance gives this to one of the columns like the profiled one under once in 1,000. */
bool ew_is_beyond_chance(const ew_table_screen *screen, double evidence);
/* The share of the other features' variance within a class that the levels explain beyond chance,
 * and for numbers beyond a straight line. 0 if it is not significant. */
double ew_share_told_apart(ew_table_screen *screen);

/* probes.c: quick tests on a few rows, which nearly all columns of a wide table fail. */
void ew_choose_probes(ew_table_screen *screen);
/* Gives features the trait EW_MAY_FOLLOW, and sets `crowded`. */
void ew_mark_followers(ew_table_screen *screen);
bool ew_may_be_nested(const ew_table_screen *screen, ew_grid_column column);
bool ew_is_constant_in_classes(const ew_table_screen *screen, ew_grid_column column);
/* Whether columns of this sort are so few that each gets a full look. */
bool ew_deserves_profile(const ew_table_screen *screen, const ew_typed_grid *typed, size_t index);

/* disguise.c: changes the kinds of the features that give the target away. */
bool ew_find_disguises(ew_table_screen *screen);

/* nesting.c: why the profiled column names subjects, if it does. */
typedef enum ew_nesting {
    EW_NOT_NESTED,
    EW_NESTED,    /* each value has one target, but for the odd mistake */
    EW_CLUSTERED, /* some have several, yet the rows of each resemble each other */
} ew_nesting;
ew_nesting ew_judge_nesting(ew_table_screen *screen);
/* Whether the profiled numbers, which are constant in each of `groups` groups of rows, describe
 * those groups, as an age does, rather than number them. */
bool ew_describes_groups(const ew_table_screen *screen, size_t groups);

/* Of a column of names, such as P03_v2, the parts that name subjects. False without memory. */
bool ew_find_subject_in_names(ew_table_screen *screen, const ew_typed_grid *typed, size_t index,
                              ew_column_reading *reading, ew_nesting *nesting);

/* groups.c */
ew_status ew_find_groups(ew_table_screen *screen, ew_error *error);

#endif

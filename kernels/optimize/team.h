/* One text for any number of threads. Work on a point is a list of stages. A team of threads
 * shares a stage's items, and waits for all its members before the next. A CPU thread is a team
 * of one, whose loops the compiler vectorises. No value depends on the team's size. */
#ifndef EW_KERNELS_OPTIMIZE_TEAM_H
#define EW_KERNELS_OPTIMIZE_TEAM_H

#include "kernels/optimize/doubles.h"

/* The memories that hold the islands, and a team's intermediate values. */
#ifndef EW_STATE
#define EW_STATE EW_GLOBAL
#define EW_WORK EW_GLOBAL
#endif

typedef struct ew_team {
    int lane, size;
} ew_team;

enum { EW_FOLD_LANES = 32 };

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators. */

/* EW_EACH's items must not depend on one another.
 * EW_FOLD leaves in lanes[l] the terms l, l + EW_FOLD_LANES and so on, folded in that order. */
#if EW_ON_DEVICE
#define EW_TILE_LOOP
#define EW_EACH(item, team, count) for (int item = (team).lane; item < (count); item += (team).size)
#define EW_FOLD(lanes, team, item, count, start, operator, term)                                   \
    EW_EACH (fold_lane, team, EW_FOLD_LANES) {                                                     \
        double folded = (start);                                                                   \
        for (int item = fold_lane; item < (count); item += EW_FOLD_LANES)                          \
            folded = folded operator(term);                                                        \
        (lanes)[fold_lane] = folded;                                                               \
    }
#else
#if defined(__GNUC__) && !defined(__clang__)
#define EW_INDEPENDENT _Pragma("GCC ivdep")
#else
#define EW_INDEPENDENT
#endif
/* Keeps a short loop whole until it is vectorised. */
#define EW_TILE_LOOP _Pragma("GCC unroll 4")
#define EW_ALONE ((ew_team){0, 1})
#define EW_EACH(item, team, count)                                                                 \
    EW_INDEPENDENT for (int item = (team).lane; item < (count); item++)
#define EW_FOLD_BLOCK(item, width, operator, term)                                                 \
    for (int fold_lane = 0; fold_lane < (width); fold_lane++) {                                    \
        int item = fold_done + fold_lane;                                                          \
        folded[fold_lane] = folded[fold_lane] operator(term);                                      \
    }
#define EW_FOLD(lanes, team, item, count, start, operator, term)                                   \
    {                                                                                              \
        double folded[EW_FOLD_LANES];                                                              \
        int fold_done = (team).lane;                                                               \
        for (int fold_lane = 0; fold_lane < EW_FOLD_LANES; fold_lane++)                            \
            folded[fold_lane] = (start);                                                           \
        for (; fold_done + EW_FOLD_LANES <= (count); fold_done += EW_FOLD_LANES)                   \
            EW_FOLD_BLOCK(item, EW_FOLD_LANES, operator, term)                                     \
        EW_FOLD_BLOCK(item, (count)-fold_done, operator, term)                                     \
        for (int fold_lane = 0; fold_lane < EW_FOLD_LANES; fold_lane++)                            \
            (lanes)[fold_lane] = folded[fold_lane];                                                \
    }
#endif

#define EW_SUM(lanes, team, item, count, term) EW_FOLD(lanes, team, item, count, 0.0, +, term)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Ends an EW_SUM, a stage later. */
EW_INLINE double ew_total(const EW_WORK double *lanes) {
    double sums[4] = {lanes[0], lanes[1], lanes[2], lanes[3]};
    for (int done = 4; done < EW_FOLD_LANES; done += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += lanes[done + lane];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Starts an objective's data. Its stages leave the objectives, then the constraints, at the start
 * of the work area. */
typedef struct ew_objective_form {
    int function, variables, objectives, constraints;
    int stages;
    int work;      /* doubles, for each point */
    double offset; /* of a test problem's one objective */
    int padding[8];
} ew_objective_form;

#endif

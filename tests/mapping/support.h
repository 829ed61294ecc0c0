#ifndef EW_TESTS_MAPPING_SUPPORT_H
#define EW_TESTS_MAPPING_SUPPORT_H

#include "optimize/mapping/device_context.h"
#include "tests/core/testing.h"

#define MUST(call, error)                                                                          \
    do {                                                                                           \
        if ((call) != EW_OK)                                                                       \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

enum { MOST_VARIABLES = 1000 };

/* A folder for this process's files, which goes when it exits. */
const char *scratch_folder(void);

ew_objective *problem_named(const char *name, uint32_t variables);
ew_objective *source_with(const char *text, uint32_t variables);
/* Writes data of the suite's shape, with groups in other numbers, into the scratch folder. */
ew_objective *made_lsgo(int number);

/* In the objective's box, or from -3 to 3. If `awkward`, every third variable is an integer and
 * the second is fixed. */
typedef struct made_space {
    ew_space space;
    double lower[MOST_VARIABLES], upper[MOST_VARIABLES];
    bool integer[MOST_VARIABLES];
} made_space;
void make_space(made_space *made, const ew_objective *objective, bool awkward);

/* All that a checkpoint would hold. */
uint64_t state_hash(const ew_swarm *swarm);

#endif

/* Whatever a result holds, it gets a sound page or a refusal. */
#include "../io/support.h"
#include "damage.h"

enum { ROUNDS = 30, MOST_CHANGES = 12 };

TEST(damaged_results_get_a_page_or_a_refusal) {
    json_t *documents = stored_results();
    for (size_t i = 0; i < json_array_size(documents); i++) {
        const json_t *document = json_array_get(documents, i);
        uint64_t random = 1;
        for (size_t round = 0; round < ROUNDS; round++) {
            uint8_t changes[3 * MOST_CHANGES];
            for (size_t j = 0; j < sizeof changes; j++)
                changes[j] = (uint8_t)(next_random(&random) >> 32);
            const char *fault = draw_damaged(document, changes, 3 * (round % MOST_CHANGES));
            if (fault)
                fail_msg("%s, round %zu: %s",
                         json_string_value(json_object_get(document, "command")), round, fault);
        }
    }
    json_decref(documents);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_results_get_a_page_or_a_refusal)};
    return RUN_TESTS(tests);
}

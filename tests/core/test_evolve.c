#include <stdlib.h>

#include "evolve/pareto/front.h"
#include "kernels/random.h"
#include "testing.h"

enum { MOST = 120, GRID = 24 };

static uint32_t random_points(uint32_t seed, ew_point *points) {
    ew_random random = ew_random_stream(seed, 0, 0, 0);
    uint32_t count = 1 + ew_random_below(&random, MOST);
    for (uint32_t i = 0; i < count; i++) {
        points[i].first = (float)ew_random_below(&random, GRID);
        points[i].second = (float)ew_random_below(&random, GRID);
    }
    return count;
}

static bool leads(const ew_point *points, uint32_t a, uint32_t b) {
    bool equal = points[a].first == points[b].first && points[a].second == points[b].second;
    return equal ? a < b
                 : points[a].first <= points[b].first && points[a].second <= points[b].second;
}

TEST(fronts_match_brute_force) {
    void *scratch = malloc(ew_rank_scratch_size(MOST));
    for (uint32_t seed = 0; seed < 300; seed++) {
        ew_point points[MOST];
        uint32_t count = random_points(seed, points), order[MOST], fronts[MOST];
        ew_rank(points, count, order, fronts, scratch);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t expected = 0;
            for (uint32_t other = 0; other < count; other++)
                if (leads(points, other, i) && fronts[other] >= expected)
                    expected = fronts[other] + 1;
            assert_int_equal(fronts[i], expected);
            assert_true(i == 0 || fronts[order[i - 1]] <= fronts[order[i]]);
        }
    }
    free(scratch);
}

TEST(ends_come_first_and_the_crowded_last) {
    const ew_point points[] = {{1, 9}, {0, 10}, {2, 8}, {6, 4}, {10, 0}};
    const uint32_t expected[] = {1, 4, 3, 2, 0};
    uint32_t order[5];
    void *scratch = malloc(ew_rank_scratch_size(5));
    ew_rank(points, 5, order, NULL, scratch);
    assert_memory_equal(order, expected, sizeof order);
    free(scratch);
}

static int dominated_cells(const ew_point *points, uint32_t count, int side) {
    int cells = 0;
    for (int cell = 0; cell < side * side; cell++) {
        int x = cell % side, y = cell / side;
        bool covered = false;
        for (uint32_t i = 0; i < count; i++)
            covered |= (int)points[i].first <= x && (int)points[i].second <= y;
        cells += covered;
    }
    return cells;
}

TEST(hypervolume_matches_counted_cells_and_never_falls) {
    const int side = GRID - 3; /* some points lie beyond the reference */
    for (uint32_t seed = 0; seed < 200; seed++) {
        ew_point points[MOST];
        uint32_t count = random_points(seed, points);
        ew_front roomy, tight;
        ew_point reference = {(float)side, (float)side};
        assert_true(ew_front_init(&roomy, MOST, sizeof(uint32_t), reference));
        assert_true(ew_front_init(&tight, 3, sizeof(uint32_t), reference));
        double before = 0;
        for (uint32_t i = 0; i < count; i++) {
            ew_front_offer(&roomy, points[i], &i);
            ew_front_offer(&tight, points[i], &i);
            double now = ew_front_hypervolume(&tight);
            assert_true(now >= before && tight.count <= 3);
            before = now;
        }
        assert_int_equal((int)ew_front_hypervolume(&roomy), dominated_cells(points, count, side));
        for (uint32_t i = 0; i < roomy.count; i++)
            assert_memory_equal(&points[*(uint32_t *)ew_front_genome(&roomy, i)], &roomy.points[i],
                                sizeof(ew_point));
        ew_front_free(&roomy);
        ew_front_free(&tight);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fronts_match_brute_force),
        cmocka_unit_test(ends_come_first_and_the_crowded_last),
        cmocka_unit_test(hypervolume_matches_counted_cells_and_never_falls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Ranking, thinning and hypervolume, against their definitions. */
#include "evolve/pareto/hypervolume.h"
#include "evolve/pareto/ranker.h"
#include "support.h"

enum { MOST = 700, AXES = 6 };
static double values[MOST * AXES], violations[MOST];

/* Of equal points, the earlier counts as the better. */
static bool dominates(size_t a, size_t b, size_t axes) {
    bool strictly = a < b;
    for (size_t axis = 0; axis < axes; axis++) {
        if (values[a * axes + axis] > values[b * axes + axis])
            return false;
        strictly |= values[a * axes + axis] < values[b * axes + axis];
    }
    return strictly;
}

static void peel(size_t count, size_t axes, uint32_t *fronts) {
    memset(fronts, 0, count * sizeof *fronts);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t a = 0; a < count; a++) {
            for (size_t b = 0; b < count; b++) {
                if (fronts[b] <= fronts[a] && dominates(a, b, axes)) {
                    fronts[b] = fronts[a] + 1;
                    moved = true;
                }
            }
        }
    }
}

static ew_ranker ranker_for(ew_store *store, size_t axes, bool plain) {
    ew_ranker ranker;
    ew_isa isa;
    ew_isa_choose(plain ? "plain" : NULL, &isa, NULL);
    ew_ranker_take(&ranker, store, MOST, axes, isa);
    assert_false(store->failed);
    return ranker;
}

/* The values differ by less than a float could tell, and often tie. */
TEST(fronts_are_those_of_the_definition) {
    for (uint32_t round = 0; round < 40; round++) {
        ew_random random = ew_random_stream(1, round, 0, 0);
        size_t axes = 2 + round % 5, count = 1 + ew_random_below(&random, round < 5 ? MOST : 150);
        for (size_t i = 0; i < count * axes; i++)
            values[i] = -1e12 + ew_random_below(&random, round % 3 ? 1000 : 4);
        ew_store store = {0};
        ew_ranker ranker = ranker_for(&store, axes, round % 2);
        for (uint32_t i = 0; i < count; i++)
            ranker.items[i].index = i;
        uint32_t expected[MOST], deepest = 0, fronts = ew_find_fronts(&ranker, values, count);
        peel(count, axes, expected);
        assert_memory_equal(ranker.fronts, expected, count * sizeof *expected);
        for (size_t i = 0; i < count; i++)
            deepest = expected[i] > deepest ? expected[i] : deepest;
        assert_int_equal(fronts, deepest + 1);
        ew_arena_free(&store.arena);
    }
}

/* On the unit sphere, with its corners, so that every objective spans 0 to 1. */
static void make_front(ew_random *random, size_t count, size_t axes) {
    for (size_t i = 0; i < count; i++) {
        double *point = values + i * axes, squares = 0;
        for (size_t axis = 0; axis < axes; axis++) {
            point[axis] = i < axes ? i == axis : uniform(random);
            squares += point[axis] * point[axis];
        }
        for (size_t axis = 0; axis < axes; axis++)
            point[axis] /= sqrt(squares);
    }
}

static double room_of(size_t point, const bool *gone, size_t count, size_t axes) {
    double nearest = INFINITY, gaps[2] = {INFINITY, INFINITY};
    for (size_t other = 0; other < count; other++) {
        double squares = 0;
        for (size_t axis = 0; axis < axes && other != point && !gone[other]; axis++) {
            double excess = values[other * axes + axis] - values[point * axes + axis];
            squares += excess > 0 ? excess * excess : 0;
            if (axis < 2 && excess > 0 && excess < gaps[axis])
                gaps[axis] = excess;
        }
        nearest = squares > 0 && squares < nearest ? squares : nearest;
    }
    return axes == 2 ? gaps[0] * gaps[1] : nearest;
}

TEST(thinning_drops_the_most_crowded_each_time) {
    enum { COUNT = 150, KEEP = 90 };
    for (size_t axes = 2; axes <= 5; axes++) {
        ew_random random = ew_random_stream(2, (uint32_t)axes, 0, 0);
        make_front(&random, COUNT, axes);
        bool gone[COUNT] = {false};
        for (size_t left = COUNT; left > KEEP; left--) {
            size_t worst = 0;
            double least = INFINITY;
            for (size_t i = 0; i < COUNT; i++) {
                double room = gone[i] ? INFINITY : room_of(i, gone, COUNT, axes);
                worst = room < least ? i : worst;
                least = fmin(least, room);
            }
            gone[worst] = true;
        }
        ew_store store = {0};
        ew_ranker ranker = ranker_for(&store, axes, false);
        uint32_t survivors[KEEP];
        ew_choose_survivors(&ranker, values, violations, COUNT, KEEP, survivors);
        for (size_t i = 0; i < KEEP; i++) {
            assert_false(gone[survivors[i]]);
            gone[survivors[i]] = true;
        }
        ew_arena_free(&store.arena);
    }
}

TEST(feasible_points_lead_and_the_rest_follow_by_violation) {
    const double pairs[] = {0, 0, 5, 5, 1, 1, INFINITY, INFINITY, 4, 4, 0, 0};
    const double excesses[] = {2, 0, 1, INFINITY, 0, 3};
    ew_store store = {0};
    ew_ranker ranker = ranker_for(&store, 2, false);
    uint32_t survivors[5];
    ew_choose_survivors(&ranker, pairs, excesses, 6, 5, survivors);
    assert_memory_equal(survivors, ((uint32_t[]){4, 1, 2, 0, 5}), sizeof survivors);
    ew_arena_free(&store.arena);
}

static double count_cells(size_t count, size_t axes, size_t side) {
    size_t covered = 0;
    for (size_t cell = 0; cell < (size_t)pow((double)side, (double)axes); cell++) {
        for (size_t axis = 0, rest = cell; axis < axes; axis++, rest /= side)
            values[count * axes + axis] = (double)(rest % side);
        bool dominated = false;
        for (size_t i = 0; i < count && !dominated; i++)
            dominated = dominates(i, count, axes);
        covered += dominated;
    }
    return (double)covered;
}

TEST(hypervolume_counts_the_dominated_cells) {
    const double reference[AXES] = {5, 5, 5, 5, 5, 5};
    for (uint32_t round = 0; round < 50; round++) {
        ew_random random = ew_random_stream(3, round, 0, 0);
        size_t axes = 2 + round % 5, count = ew_random_below(&random, 30);
        for (size_t i = 0; i < count * axes; i++)
            values[i] = ew_random_below(&random, 6);
        bool exact;
        assert_true(ew_hypervolume(values, count, axes, reference, &exact) ==
                    count_cells(count, axes, 5));
        assert_true(exact);
    }
}

TEST(an_estimate_is_near_the_exact_volume_and_says_what_it_is) {
    const double reference[AXES] = {1.1, 1.1, 1.5, 1.1, 3, 1.1};
    for (size_t axes = 4; axes <= AXES; axes++) {
        ew_random random = ew_random_stream(4, 0, 0, 0);
        make_front(&random, 60, axes);
        ew_pareto_volume rough = ew_dominated_volume(values, axes, 60, axes, reference, true);
        assert_false(rough.exact);
        assert_float_equal(rough.value / ew_hypervolume(values, 60, axes, reference, NULL), 1, 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fronts_are_those_of_the_definition),
        cmocka_unit_test(thinning_drops_the_most_crowded_each_time),
        cmocka_unit_test(feasible_points_lead_and_the_rest_follow_by_violation),
        cmocka_unit_test(hypervolume_counts_the_dominated_cells),
        cmocka_unit_test(an_estimate_is_near_the_exact_volume_and_says_what_it_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

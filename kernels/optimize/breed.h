/* How each algorithm makes a trial. A trial depends only on the last generation, so all can be made
 * at once. `box` has three padded rows: lower bounds, upper bounds, and 1 for an integer. */
#ifndef EW_KERNELS_OPTIMIZE_BREED_H
#define EW_KERNELS_OPTIMIZE_BREED_H

#include "kernels/optimize/noise.h"
#include "kernels/optimize/population.h"

enum { EW_RING_REACH = 2, EW_TOURNAMENT = 12 };

/* A NaN, from a box so wide that a step overflows, becomes the lower bound. */
EW_INLINE double ew_inside(double x, double lower, double upper) {
    return ew_least64(ew_greatest64(lower, x), upper);
}

/* A particle that meets a wall stops there. */
EW_INLINE double ew_fly(double x, double speed, double lower, double upper,
                        EW_STATE double *velocity) {
    double aim = x + speed, place = ew_inside(aim, lower, upper);
    *velocity = place == aim ? speed : 0.0;
    return place;
}

/* Clerc and Kennedy's constriction, on a ring. */
EW_INLINE ew_places ew_breed_pso(ew_team team, EW_STATE ew_population *population,
                                 const EW_GLOBAL double *box, int own, ew_noise noise) {
    int count = population->size, stride = population->stride;
    ew_places places = {own, own};
    int other = (own + EW_RING_REACH * (count - 1)) % count;
    for (int seen = 0; seen <= 2 * EW_RING_REACH; seen++) {
        places.leader = ew_better_member(population, places.leader, other);
        other = other + 1 == count ? 0 : other + 1;
    }
    const EW_STATE double *best = ew_row(population, EW_MEMBERS, own);
    const EW_STATE double *leader = ew_row(population, EW_MEMBERS, places.leader);
    EW_STATE double *x = ew_row(population, EW_TRIALS, own),
                    *velocity = ew_row(population, EW_HISTORY, own);
    EW_EACH (j, team, stride) {
        double pull = ew_fma64(ew_noise_at(noise, j, 0), best[j] - x[j],
                               ew_noise_at(noise, j, 1) * (leader[j] - x[j]));
        double speed = ew_fma64(pull, 1.49618 / EW_NOISE_RANGE, 0.72984 * velocity[j]);
        x[j] = ew_fly(x[j], speed, box[j], box[stride + j], velocity + j);
    }
    return places;
}

/* The weight of the swarm's centre, which small swarms do better without. */
EW_INLINE double ew_centre_weight(int population) {
    return population <= 100 ? 0.0 : ew_least64(population / 5000.0, 0.2);
}

/* Cheng and Jin's competitive swarm: of a random pair, the loser learns from the winner. */
EW_INLINE ew_places ew_breed_cso(ew_team team, EW_STATE ew_population *population,
                                 const EW_GLOBAL double *box, int pair, ew_noise noise,
                                 ew_noise pairing) {
    int count = population->size, stride = population->stride;
    int first = ew_shuffled(pairing, 2 * pair, count);
    int second = ew_shuffled(pairing, 2 * pair + 1, count);
    int winner = ew_better_member(population, first, second);
    ew_places places = {first + second - winner, winner};
    const EW_STATE double *x = ew_row(population, EW_MEMBERS, places.own),
                          *centre = ew_centre(population);
    const EW_STATE double *leader = ew_row(population, EW_MEMBERS, winner);
    EW_STATE double *velocity = ew_row(population, EW_HISTORY, places.own);
    EW_STATE double *trial = ew_row(population, EW_TRIALS, pair);
    double weight = ew_centre_weight(count);
    EW_EACH (j, team, stride) {
        double speed = ew_noise_at(noise, j, 0) * velocity[j];
        speed = ew_fma64(ew_noise_at(noise, j, 1), leader[j] - x[j], speed);
        speed = ew_fma64(ew_noise_at(noise, j, 2), weight * (centre[j] - x[j]), speed);
        trial[j] =
            ew_fly(x[j], speed * (1 / EW_NOISE_RANGE), box[j], box[stride + j], velocity + j);
    }
    return places;
}

/* Its winner ranks much as SHADE's pick among the best few does, and nothing needs sorting. */
EW_INLINE int ew_tournament(EW_STATE ew_population *population, ew_u64 bits) {
    const EW_STATE double *values = ew_column(population, EW_VALUES);
    const EW_STATE double *violations = ew_column(population, EW_VIOLATIONS);
    int count = population->size, winner = ew_index_below(bits >> 32, count);
    int entrants = count < 2 * EW_TOURNAMENT ? count / 2 : EW_TOURNAMENT;
    double value = values[winner], violation = violations[winner];
    for (int entrant = 1; entrant < entrants; entrant++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        int rival = ew_index_below(bits >> 32, count);
        if (violations[rival] == violation) {
            winner += (rival - winner) & -(values[rival] < value);
            value = ew_least64(value, values[rival]);
        } else if (violations[rival] < violation) {
            winner = rival;
            value = values[rival];
            violation = violations[rival];
        }
    }
    return winner;
}

/* Tanabe and Fukunaga's SHADE: current-to-pbest/1 with an archive, and binomial crossover. */
EW_INLINE ew_places ew_breed_de(ew_team team, EW_STATE ew_population *population,
                                const EW_GLOBAL double *box, int own, ew_noise noise) {
    int count = population->size, stride = population->stride;
    ew_u64 choices = ew_noise_next(&noise), partners = ew_noise_next(&noise);
    int memory = ew_index_below(choices, EW_MEMORY);
    int crossed = ew_index_below(choices >> 32, population->variables);
    double rate = ew_fma64(ew_bell(ew_noise_next(&noise)), 0.1, population->rate_memory[memory]),
           scale;
    ew_places places = {own, ew_tournament(population, ew_noise_next(&noise))};
    do
        scale =
            ew_fma64(ew_heavy_tail(ew_noise_next(&noise)), 0.1, population->scale_memory[memory]);
    while (scale <= 0);
    rate = ew_clamp64(rate, 0, 1);
    scale = ew_least64(scale, 1);
    if (team.lane == 0) {
        ew_column(population, EW_RATES)[own] = rate;
        ew_column(population, EW_SCALES)[own] = scale;
    }
    /* Three different rows. The archive follows the members, so the last may lie in either. */
    int plus = ew_index_below(partners, count - 1);
    plus += plus >= own;
    int minus = ew_index_below(partners >> 32, 2 * count - 2);
    minus += minus >= (plus < own ? plus : own);
    minus += minus >= (plus < own ? own : plus);
    const EW_STATE double *x = ew_row(population, EW_MEMBERS, own);
    const EW_STATE double *leader = ew_row(population, EW_MEMBERS, places.leader);
    const EW_STATE double *added = ew_row(population, EW_MEMBERS, plus);
    const EW_STATE double *taken = ew_row(population, EW_MEMBERS, minus);
    EW_STATE double *trial = ew_row(population, EW_TRIALS, own);
    int threshold = (int)(rate * (EW_NOISE_RANGE - 1));
    EW_EACH (j, team, stride) {
        double parent = x[j], lower = box[j], upper = box[stride + j];
        double mutant = ew_fma64(scale, (leader[j] - parent) + (added[j] - taken[j]), parent);
        double place = ew_inside(mutant, lower, upper);
        place = place == mutant ? place : ew_fma64(0.5, place, 0.5 * parent);
        trial[j] = ((ew_noise_at(noise, j, 0) < threshold) | (j == crossed)) ? place : parent;
    }
    return places;
}

/* Up or down at random, so that steps smaller than one still get somewhere. */
EW_INLINE void ew_round_integers(ew_team team, int stride, const EW_GLOBAL double *box,
                                 ew_noise noise, EW_STATE double *x) {
    EW_EACH (j, team, stride) {
        double whole = ew_least64(floor(x[j] + ew_uniform_at(noise, j, 3)), box[stride + j]);
        x[j] = box[2 * (size_t)stride + j] != 0 ? whole : x[j];
    }
}

/* The trials of generation 0 are made with the island. */
EW_INLINE void ew_breed(ew_team team, EW_STATE ew_population *population,
                        const EW_GLOBAL double *box, ew_u64 generation, int trial) {
    if (generation == 0)
        return;
    ew_u32 island = (ew_u32)population->island;
    ew_noise noise = ew_noise_of(population->seed, island, generation, (ew_u32)trial);
    ew_places places;
    if (population->rule == EW_RULE_DE)
        places = ew_breed_de(team, population, box, trial, noise);
    else if (population->rule == EW_RULE_PSO)
        places = ew_breed_pso(team, population, box, trial, noise);
    else
        places = ew_breed_cso(team, population, box, trial, noise,
                              ew_noise_of(population->seed, island, generation, 0xFFFFFFFFU));
    if (team.lane == 0)
        ew_places_of(population)[trial] = places;
    if (population->has_integers)
        ew_round_integers(team, population->stride, box, noise,
                          ew_row(population, EW_TRIALS, trial));
}

#endif

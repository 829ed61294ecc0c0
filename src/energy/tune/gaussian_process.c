#include "energy/tune/gaussian_process.h"

#include <math.h>

/* What is expected of the scales before any run, and by how many factors of e that may be off. */
static const ew_belief NOISE = {0.02, 0.7}, JOINT = {0.5, 1.5}, LENGTH = {0.8, 0.8};
static const double SIGNAL_DOUBT = 0.7;

/* Matern's, of smoothness 5/2. */
static double correlation(double squared_distance) {
    double scaled = sqrt(5 * squared_distance);
    return (1 + scaled + scaled * scaled / 3) * exp(-scaled);
}

static double covariance(const ew_grid_process *own, uint64_t first, uint64_t second) {
    const ew_tune_state *tuner = own->tuner;
    double alone = 0, squared = 0;
    for (size_t i = 0; i < tuner->axis_count; i++) {
        const ew_tune_axis *axis = &tuner->axes[i];
        size_t a = ew_tune_level(axis, first), b = ew_tune_level(axis, second);
        double apart = (axis->positions ? axis->positions[a] - axis->positions[b] : a != b) /
                       own->scales[EW_GP_LENGTHS + i];
        alone += a == b ? 1 : correlation(apart * apart);
        squared += apart * apart;
    }
    double signal = own->scales[EW_GP_SIGNAL], joint = own->scales[EW_GP_JOINT];
    /* The 1 is the prior variance of the mean. */
    return signal * signal *
           (1 + (alone / (double)tuner->axis_count + joint * correlation(squared)) / (1 + joint));
}

/* Divides the first `count` numbers by the lower triangular factor. Returns the sum of squares. */
static double solve(const ew_grid_process *own, double *numbers, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double *row = own->factor + i * own->count;
        for (size_t k = 0; k < i; k++)
            numbers[i] -= row[k] * numbers[k];
        numbers[i] /= row[i];
        squares += numbers[i] * numbers[i];
    }
    return squares;
}

static ew_belief prior_of(const ew_grid_process *own, size_t scale) {
    return scale == EW_GP_SIGNAL  ? (ew_belief){own->usual_signal, SIGNAL_DOUBT}
           : scale == EW_GP_NOISE ? NOISE
           : scale == EW_GP_JOINT ? JOINT
                                  : LENGTH;
}

/* Factors the covariances by Cholesky, and returns minus the logarithm of the scales' posterior. */
static double condition(ew_grid_process *own) {
    double noise = pow(own->scales[EW_GP_NOISE], 2), surprise = 0;
    for (size_t i = 0; i < own->count; i++) {
        const ew_grid_observation *seen = &own->observations[i];
        double *row = own->factor + i * own->count, least = noise / seen->runs;
        for (size_t k = 0; k <= i; k++)
            row[k] = covariance(own, seen->point, own->observations[k].point);
        row[i] = sqrt(least + fmax(0, row[i] - solve(own, row, i)));
        surprise += log(row[i]);
        own->weights[i] = seen->value - own->mean;
    }
    surprise += solve(own, own->weights, own->count) / 2;
    for (size_t i = 0; i < EW_GP_LENGTHS + own->tuner->axis_count; i++)
        surprise +=
            pow(log(own->scales[i] / prior_of(own, i).mean) / prior_of(own, i).deviation, 2) / 2;
    return surprise;
}

/* Moves one scale by a factor, either way, for as long as that helps. */
static double improve(ew_grid_process *own, double *scale, double factor, double least) {
    for (int direction = 0, steps = 0; direction < 2 && steps == 0; direction++) {
        for (;; steps++) {
            double before = *scale;
            *scale *= direction ? 1 / factor : factor;
            double surprise = condition(own);
            if (!(surprise < least)) {
                *scale = before;
                break;
            }
            least = surprise;
        }
    }
    return least;
}

bool ew_grid_process_fit(ew_grid_process *process, ew_arena *memory) {
    static const double factors[] = {2.5, 1.6};
    size_t count = process->count, scales = EW_GP_LENGTHS + process->tuner->axis_count;
    if (!(process->factor = ew_arena_allocate(memory, count * (count + 2), sizeof(double))))
        return false;
    process->weights = process->factor + count * count;
    process->spare = process->weights + count;
    process->mean = 0;
    for (size_t i = 0; i < count; i++)
        process->mean += process->observations[i].value / (double)count;
    for (size_t i = 0; i < scales; i++)
        process->scales[i] = prior_of(process, i).mean;
    double least = condition(process);
    for (size_t round = 0; round < sizeof factors / sizeof *factors; round++)
        for (size_t i = 0; i < scales; i++)
            least = improve(process, &process->scales[i], factors[round], least);
    condition(process);
    return true;
}

ew_belief ew_grid_process_at(const ew_grid_process *process, uint64_t point) {
    for (size_t i = 0; i < process->count; i++)
        process->spare[i] = covariance(process, point, process->observations[i].point);
    double explained = solve(process, process->spare, process->count), mean = process->mean;
    for (size_t i = 0; i < process->count; i++)
        mean += process->spare[i] * process->weights[i];
    return (ew_belief){mean, sqrt(fmax(1e-12, covariance(process, point, point) - explained))};
}

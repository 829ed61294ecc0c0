/* Every mix of the knobs' levels and the parameters' values. */
#include <math.h>
#include <string.h>

#include "base/strings/number.h"
#include "energy/tune/tuner.h"

/* Without parameters each setting gets a prediction of its own. */
static const double MOST_LISTED = 64.0 * EW_MOST_SETTINGS, MOST_SEARCHED = 1e15;

/* Halfway between even steps and the logarithm, which suits both 1,2,3,... and 16,32,64,... */
static bool place_levels(ew_tune_state *tuner, ew_tune_axis *axis, const double *values) {
    double *positions = ew_arena_allocate(&tuner->memory, axis->count, sizeof *positions);
    double span = values[0] > 0 ? log(values[axis->count - 1] / values[0]) : 0;
    for (size_t i = 0; positions && i < axis->count; i++) {
        double even = (double)i / (double)(axis->count - 1);
        positions[i] = isnormal(span) ? (even + log(values[i] / values[0]) / span) / 2 : even;
    }
    return (axis->positions = positions);
}

static bool order_values(ew_tune_state *tuner, const ew_parameter *parameter, ew_tune_axis *axis) {
    double numbers[EW_MOST_LEVELS] = {0};
    uint16_t *order = ew_arena_allocate(&tuner->memory, axis->count, sizeof *order);
    bool numeric = true;
    for (size_t i = 0; order && i < axis->count; i++) {
        double number = ew_number_parse(ew_text_of(parameter->values[i]), '.');
        size_t place = i;
        numeric &= isfinite(number);
        for (; numeric && place > 0 && numbers[place - 1] > number; place--)
            numbers[place] = numbers[place - 1], order[place] = order[place - 1];
        numbers[place] = number, order[place] = (uint16_t)i;
    }
    axis->order = order;
    return order && (!numeric || place_levels(tuner, axis, numbers));
}

static ew_status check_name(const ew_tune_state *tuner, size_t index, ew_error *error) {
    static const char *const columns[] = {"task",     "time_s", "power_w", "estimated_power_w",
                                          "energy_j", "cost",   "cause"};
    const ew_parameter *parameters = tuner->options.parameters;
    const char *name = parameters[index].name;
    bool taken = false;
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        taken |= strcmp(name, columns[i]) == 0;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        taken |= tuner->levels[knob].count && strcmp(name, ew_knob_name(knob)) == 0;
    for (size_t i = 0; i < index; i++)
        taken |= strcmp(name, parameters[i].name) == 0;
    if (taken)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the name '%s' is taken by another knob or a column of the result; rename "
                       "the knob",
                       ew_show(name).text);
    return EW_OK;
}

static ew_status copy_parameter(ew_tune_state *tuner, const ew_parameter *given, ew_parameter *copy,
                                ew_error *error) {
    if (given->count == 0 || given->count > EW_MOST_LEVELS)
        return EW_FAIL(error, EW_BAD_INPUT, "the knob '%s' needs from 1 to %d values",
                       ew_show(given->name).text, EW_MOST_LEVELS);
    const char **values = ew_arena_allocate(&tuner->memory, given->count, sizeof *values);
    *copy = (ew_parameter){
        ew_arena_format(&tuner->memory, "%s", given->name), values, given->count, {0}};
    for (size_t i = 0; values && copy->name && i < given->count; i++) {
        if (!(values[i] = ew_arena_format(&tuner->memory, "%s", given->values[i])))
            return EW_FAIL_MEMORY(error);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(values[earlier], values[i]) == 0)
                return EW_FAIL(error, EW_BAD_INPUT, "the knob '%s' has the value '%s' twice",
                               ew_show(given->name).text, ew_show(values[i]).text);
    }
    return values && copy->name ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status add_parameters(ew_tune_state *tuner, ew_error *error) {
    size_t count = tuner->options.parameter_count;
    if (count > EW_MOST_PARAMETERS)
        return EW_FAIL(error, EW_BAD_INPUT, "give at most %d knobs of your own",
                       EW_MOST_PARAMETERS);
    ew_parameter *copies = ew_arena_allocate(&tuner->memory, count + 1, sizeof *copies);
    if (!(tuner->result.samples.parameters = copies))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        EW_TRY(check_name(tuner, i, error));
        EW_TRY(copy_parameter(tuner, &tuner->options.parameters[i], &copies[i], error));
        tuner->result.samples.parameter_count++;
        ew_tune_axis axis = {.knob = -1, .parameter = (int)i, .count = copies[i].count};
        if (axis.count > 1 && !order_values(tuner, &copies[i], &axis))
            return EW_FAIL_MEMORY(error);
        tuner->axes[tuner->axis_count] = axis;
        tuner->axis_count += axis.count > 1;
    }
    return EW_OK;
}

static size_t usual_level(const ew_tune_axis *axis) {
    size_t level = axis->count - 1;
    while (axis->order && axis->order[level] != 0)
        level--;
    return level;
}

ew_status ew_tune_make_grid(ew_tune_state *tuner, ew_error *error) {
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        const ew_tune_levels *levels = &tuner->levels[knob];
        ew_tune_axis axis = {.knob = knob, .parameter = -1, .count = levels->count};
        tuner->result.samples.uses[knob] = levels->count;
        tuner->result.highest.knobs[knob] = levels->count ? levels->values[levels->count - 1] : 0;
        if (axis.count > 1 && !place_levels(tuner, &axis, levels->values))
            return EW_FAIL_MEMORY(error);
        tuner->axes[tuner->axis_count] = axis;
        tuner->axis_count += axis.count > 1;
    }
    EW_TRY(add_parameters(tuner, error));
    double count = 1;
    for (ew_tune_axis *axis = tuner->axes; axis < tuner->axes + tuner->axis_count; axis++) {
        axis->stride = (uint64_t)fmin(count, MOST_SEARCHED);
        tuner->usual += axis->stride * usual_level(axis);
        count *= (double)axis->count;
    }
    if (count < 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "there is only one setting to try here; list levels, as in --threads 1,2,4, "
                       "or allow --set-clocks on a machine with sensors");
    if (count > (tuner->options.sweep             ? EW_MOST_SETTINGS
                 : tuner->options.parameter_count ? MOST_SEARCHED
                                                  : MOST_LISTED))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "that makes %.0f settings; list fewer knobs or levels%s", count,
                       tuner->options.sweep ? ", or do not sweep" : "");
    tuner->grid_count = (uint64_t)count;
    tuner->result.settings = count;
    return EW_OK;
}

ew_setting ew_tune_setting(const ew_tune_state *tuner, uint64_t point) {
    ew_setting setting = tuner->result.highest;
    for (const ew_tune_axis *axis = tuner->axes; axis < tuner->axes + tuner->axis_count; axis++) {
        size_t level = ew_tune_level(axis, point);
        if (axis->order)
            setting.picks[axis->parameter] = axis->order[level];
        else
            setting.knobs[axis->knob] = tuner->levels[axis->knob].values[level];
    }
    return setting;
}

/* Knobs, settings and equations in words. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "evowatt/plan.h"

const char *ew_knob_name(ew_knob knob) {
    static const char *const names[EW_KNOBS] = {"core_mhz", "mem_mhz", "power_limit_w",
                                                "cpu_mhz",  "threads", "gpu_share"};
    return names[knob];
}

const char *ew_form_name(ew_form form) {
    static const char *const names[EW_FORMS] = {"shaped", "linear", "mei"};
    return names[form];
}

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

const char *ew_setting_text(const bool uses[EW_KNOBS], ew_setting setting,
                            char text[EW_SETTING_TEXT]) {
    *text = '\0';
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (uses[knob])
            append(text, EW_SETTING_TEXT, "%s%s %g", *text ? ", " : "", ew_knob_name(knob),
                   setting.knobs[knob]);
    return text;
}

const char *ew_samples_setting_text(const ew_samples *samples, ew_setting setting,
                                    char text[EW_SETTING_TEXT]) {
    ew_setting_text(samples->uses, setting, text);
    for (size_t i = 0; i < samples->parameter_count; i++) {
        const char *value = samples->parameters[i].values[setting.picks[i]];
        append(text, EW_SETTING_TEXT, "%s%s %s", *text ? ", " : "", samples->parameters[i].name,
               *value ? value : "''");
    }
    return text;
}

static void append_side(const ew_equation *equation, ew_side side, char *text) {
    const char *joint = "";
    for (size_t i = 0; i < equation->count; i++) {
        double coefficient = equation->terms[i].coefficient;
        const char *name = equation->terms[i].name;
        bool constant = strcmp(name, "1") == 0;
        if (equation->terms[i].side != side || coefficient == 0)
            continue;
        append(text, EW_EQUATION_TEXT, "%s%.4g%s%s",
               coefficient > 0 ? joint
               : *joint        ? " - "
                               : "-",
               fabs(coefficient), constant ? "" : " ", constant ? "" : name);
        joint = equation->norm == 1 ? " + " : ", ";
    }
    append(text, EW_EQUATION_TEXT, "%s", *joint ? "" : "0");
}

const char *ew_equation_text(const ew_equation *equation, char text[EW_EQUATION_TEXT]) {
    *text = '\0';
    if (equation->norm != 1)
        append(text, EW_EQUATION_TEXT, "norm[%g](", equation->norm);
    append_side(equation, EW_SIDE_BOTH, text);
    if (equation->terms[equation->count - 1].side != EW_SIDE_BOTH) {
        append(text, EW_EQUATION_TEXT, " + max(");
        append_side(equation, EW_SIDE_CPU, text);
        append(text, EW_EQUATION_TEXT, ", ");
        append_side(equation, EW_SIDE_GPU, text);
        append(text, EW_EQUATION_TEXT, ")");
    }
    append(text, EW_EQUATION_TEXT, "%s", equation->norm != 1 ? ")" : "");
    return text;
}

#include <float.h>
#include <math.h>

#include "report/tables/select.h"

/* A bound that no value can pass leaves its cell empty. */
static void add_number(double value, FILE *stream) {
    fprintf(stream, ",%s", fabs(value) < FLT_MAX ? ew_format_double(value).text : "");
}

void ew_write_formula_csv(const void *subject, FILE *stream) {
    const ew_named_selection *result = subject;
    const ew_formula *formula = result->selection->formula;
    fputs("feature,category,transform,low,high,missing", stream);
    for (uint32_t k = 0; k < formula->scores; k++) {
        fputs(formula->scores == 1 ? ",weight" : ",", stream);
        if (formula->scores > 1)
            ew_csv_write_title(stream, "weight_", ew_dataset_class_name(result->dataset, k));
    }
    fputs("\n(intercept),,,,,", stream);
    for (uint32_t k = 0; k < formula->scores; k++)
        add_number(formula->intercepts[k], stream);
    for (const ew_term *term = formula->terms; term < formula->terms + formula->term_count;
         term++) {
        fputc('\n', stream);
        ew_csv_write_text(stream, ew_dataset_feature_name(result->dataset, term->feature));
        fputc(',', stream);
        if (term->level != EW_NO_LEVEL)
            ew_csv_write_text(
                stream, ew_dataset_category_name(result->dataset, term->feature, term->level));
        fprintf(stream, ",%s",
                term->transformed ? ew_transform_name(result->selection->options.transform) : "");
        add_number(term->low, stream);
        add_number(term->high, stream);
        add_number(term->missing, stream);
        for (uint32_t k = 0; k < formula->scores; k++)
            add_number(term->weights[k], stream);
    }
    fputc('\n', stream);
}

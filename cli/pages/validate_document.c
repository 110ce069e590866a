#include "cli/pages/validate_page.h"

#include "cli/output/text.h"
#include "cli/pages/result_document.h"

const char *verdict_name(Verdict verdict) {
    return verdict == VERDICT_AGREES ? "agrees" : verdict_disagrees(verdict) ? "disagrees" : "inconclusive";
}

static const char *tested_name(const Validation *validation) {
    return validation->measured->result->functions[validation->judged[validation->difference.function]].name;
}

static char *disagreement(const Validation *validation) {
    const Discrepancy *difference = &validation->difference;
    g_autofree char *name = name_words(tested_name(validation));
    return g_strdup_printf("the RMSE of %s is %s on this CPU, where %s was predicted", name,
                           percent_text(difference->rmse).text, percent_text(difference->rmse_predicted).text);
}

char *verdict_reason(const Validation *validation) {
    const Measurement *measured = validation->measured;
    switch (validation->verdict) {
    case VERDICT_DISAGREES:
        return disagreement(validation);
    case VERDICT_MISCOUNTED:
        return g_strdup_printf("the samples account for %s of the time on this CPU, where %s was predicted",
                               percent_text(measured->result->accounted).text,
                               percent_text(validation->predicted->accounted).text);
    case VERDICT_THROTTLED:
        return g_strdup("the kernel throttled the sampling; lengthen --period, or raise "
                        "kernel.perf_event_max_sample_rate");
    case VERDICT_SAMPLES_LOST:
        return g_strdup("the ring buffer overflowed, so samples were lost; lengthen --period");
    case VERDICT_BUSY:
        return g_strdup_printf(
            "the machine is busy, and the CPU was elsewhere for over %s of the time; stop other programs, or "
            "keep a core free for simprof with taskset",
            percent_text(MOST_ABSENT).text);
    case VERDICT_EMPTY_RUNS:
        return g_strdup_printf(
            "too few runs had a sample (%u, of the %d needed); lengthen --duration, or raise --trials",
            validation->errors->len, FEWEST_RUNS);
    case VERDICT_FEW_RUNS:
        return g_strdup_printf("too few runs to bear a model out; give --trials %d or more", FEWEST_RUNS);
    default:
        return NULL;
    }
}

static void put_column(json_object *object, const char *key, const Result *result, const double *by_run,
                       size_t function) {
    json_object *array = put_array(object, key);
    for (size_t run = 0; run < result->trials; run++)
        append_number(array, by_run[run * result->function_count + function]);
}

static void append_comparison(json_object *functions, const Study *study, const Validation *validation, size_t index) {
    const Measurement *measurement = validation->measured;
    const FunctionResult *measured = &measurement->result->functions[index],
                         *predicted = &validation->predicted->functions[index];
    json_object *object = append_object(functions);
    put_text(object, "name", measured->name);
    put_number(object, "true_share", measured->true_share);
    put_number(object, "mean", measured->mean);
    put_number(object, "mean_predicted", predicted->mean);
    put_figure(object, "rmse", measured->rmse);
    put_figure(object, "rmse_predicted", predicted->rmse);
    json_object *intervals = put_object(object, "intervals");
    for (size_t i = 0; i < study->method_count; i++) {
        json_object *interval = put_object(intervals, study->methods[i]->name);
        put_number(interval, "coverage", measured->intervals[i].coverage.value);
        put_number(interval, "coverage_predicted", predicted->intervals[i].coverage.value);
        put_number(interval, "width", measured->intervals[i].width);
        put_number(interval, "width_predicted", predicted->intervals[i].width);
    }
    put_column(object, "estimates", measurement->result, measurement->estimates, index);
    put_column(object, "true_shares", measurement->result, measurement->true_shares, index);
}

static void append_validation(json_object *results, const Study *study, const Validation *validation) {
    const Measurement *measured = validation->measured;
    g_autofree char *reason = verdict_reason(validation);
    json_object *object = append_object(results);
    put_setup(object, &measured->result->setup);
    put_text(object, "verdict", verdict_name(validation->verdict));
    put_text(object, "reason", reason);
    put_number(object, "p_value", validation->difference.p_value);
    put_text(object, "tested_function", isnan(validation->difference.p_value) ? NULL : tested_name(validation));
    put_count(object, "trials", measured->result->trials);
    put_count(object, "trials_predicted", validation->predicted->trials);
    put_count(object, "empty_trials", measured->result->empty_trials);
    put_number(object, "samples", measured->result->samples);
    put_number(object, "samples_predicted", validation->predicted->samples);
    put_number(object, "accounted", measured->result->accounted);
    put_number(object, "accounted_predicted", validation->predicted->accounted);
    put_number(object, "achieved_period_s", measured->achieved_period);
    put_count(object, "lost", measured->lost);
    put_count(object, "throttled", measured->throttles);
    put_count(object, "preemptions", measured->preemptions);
    put_number(object, "absent_share", measured->absent);
    put_number(object, "stalled_s", measured->stalled);
    put_number(object, "attribution_agreement", measured->agreement);
    put_number(object, "measured_skid_s", measured->skid);
    json_object *functions = put_array(object, "functions");
    for (size_t i = 0; i < measured->result->function_count; i++) append_comparison(functions, study, validation, i);
}

void put_validations(Report *report, const Model *model, const GPtrArray *validations) {
    put_machine(put_object(report->document, "machine"), &model->machine);
    json_object *results = put_array(report->document, "results");
    for (size_t i = 0; i < validations->len; i++) append_validation(results, &model->study, validations->pdata[i]);
    report->csv_rows = "results.functions";
}

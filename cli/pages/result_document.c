#include "cli/pages/result_document.h"

#include "cli/output/lazy_rows.h"
#include "experiments/simulate/diagnosis.h"
#include "experiments/simulate/thread_faults.h"

static void put_time_or_null(json_object *object, const char *key, bool known, Time time) {
    if (known)
        put_time(object, key, time);
    else
        put_text(object, key, NULL);
}

void put_setup(json_object *object, const Setup *setup) {
    const Sampler *sampler = &setup->sampler;
    put_text(object, "sampler", sampler->type->name);
    put_text(object, "profiler", setup->preset ? setup->preset->name : NULL);
    put_time_or_null(object, "period_s", !sampler->event, sampler->period);
    if (sampler->event) put_text(object, "event", sampler->event);
    if (sampler->event) put_count(object, "period_events", sampler->period / EVENT);
    put_number(object, "jitter", sampler->jitter);
    if (sampler_cadence(sampler).timers) put_count(object, "timers", sampler_cadence(sampler).timers);
    put_time(object, "duration_s", setup->duration);
    put_text(object, "clock", sampler->event ? "event" : choice_name(&CLOCK_CHOICES, sampler->clock));
    put_text(object, "idle", sampler->drop_idle ? "drop" : "keep");
    put_text(object, "first", choice_name(&FIRST_CHOICES, sampler->first));
    put_time_or_null(object, "phase_s", setup->phase != RANDOM_PHASE, setup->phase);
    put_text(object, "pace", choice_name(&PACE_CHOICES, setup->pace));
    put_time(object, "tick_s", sampler->tick);
    put_text(object, "accounting", choice_name(&ACCOUNTING_CHOICES, sampler_counts_ticks(sampler)));
    put_text(object, "timer", choice_name(&SCOPE_CHOICES, sampler->scope));
    put_number(object, "per_round",
               sampler->round_limit && sampler_goes_round(sampler) ? (double)sampler->round_limit : NAN);
    put_number(object, "swap", sampler->swaps);
    put_number(object, "cpus", setup->cpus ? (double)setup->cpus : NAN);
    put_distribution(object, "skid", &sampler->skid);
    put_number(object, "skid_s", distribution_mean(&sampler->skid) / SECOND);
    put_distribution(object, "cost", &sampler->cost);
    put_distribution(object, "wakeup", &sampler->wakeup);
    put_time(object, "wakes_s", sampler->wakes);
    put_number(object, "slowdown", sampler->slowdown);
    put_time(object, "slowdown_for_s", sampler->slowdown_for);
}

json_object *put_resonance(json_object *object, const Resonance *resonance) {
    double unless_none = resonance->order ? 1 : NAN;
    json_object *inner = put_object(object, "resonance");
    put_number(inner, "order", (double)resonance->order * unless_none);
    put_number(inner, "loops", (double)resonance->loops * unless_none);
    put_number(inner, "beat_s", resonance->beat / SECOND * unless_none);
    return inner;
}

void put_figure(json_object *object, const char *key, Figure figure) {
    g_autofree char *error_key = g_strconcat(key, "_se", NULL);
    put_number(object, key, figure.value);
    put_number(object, error_key, figure.error);
}

// A copy, since the document outlasts the result and the workload that has the names.
typedef struct {
    const IntervalMethod *methods[MOST_INTERVAL_METHODS];
    size_t method_count, count;
    FunctionResult all[];
} Functions;

static Functions *functions_new(const Study *study, const Result *result) {
    Functions *functions = g_malloc(sizeof(Functions) + result->function_count * sizeof(FunctionResult));
    functions->method_count = study->method_count;
    functions->count = result->function_count;
    for (size_t i = 0; i < study->method_count; i++) functions->methods[i] = study->methods[i];
    for (size_t i = 0; i < result->function_count; i++) {
        functions->all[i] = result->functions[i];
        functions->all[i].name = g_strdup(result->functions[i].name);
    }
    return functions;
}

static void functions_free(void *source) {
    Functions *functions = source;
    for (size_t i = 0; i < functions->count; i++) g_free((char *)functions->all[i].name);
    g_free(functions);
}

static void describe_function(json_object *object, const void *source, size_t index) {
    const Functions *functions = source;
    const FunctionResult *function = &functions->all[index];
    put_text(object, "name", function->name);
    put_number(object, "true_share", function->true_share);
    put_number(object, "mean", function->mean);
    put_figure(object, "bias", function->bias);
    put_figure(object, "rmse", function->rmse);
    put_number(object, "rmse_theory", function->rmse_theory);
    put_number(object, "design_effect", function->design_effect);
    put_figure(object, "missed", function->missed);
    put_number(object, "lowest", function->lowest);
    put_number(object, "highest", function->highest);
    put_number(object, "example", function->example);
    json_object *intervals = put_object(object, "intervals");
    for (size_t i = 0; i < functions->method_count; i++) {
        const IntervalResult *result = &function->intervals[i];
        json_object *interval = put_object(intervals, functions->methods[i]->name);
        put_figure(interval, "coverage", result->coverage);
        put_number(interval, "width", result->width);
        put_number(interval, "undecided", result->undecided);
        put_number(interval, "example_low", result->example.low);
        put_number(interval, "example_high", result->example.high);
    }
}

static void describe_result(json_object *object, const Study *study, const Result *result) {
    put_setup(object, &result->setup);
    put_text(object, "method", result->method ? result->method : "theory");
    put_count(object, "trials", result->trials);
    put_count(object, "empty_trials", result->empty_trials);
    put_number(object, "samples", result->samples);
    put_number(object, "lost", result->lost);
    put_number(object, "accounted", result->accounted);
    put_number(object, "overhead", result->overhead);
    put_text(object, "finding", FINDING_NAMES[diagnose(result).finding]);
    put_text(object, "thread_fault", THREAD_FAULT_NAMES[thread_fault(result)]);
    put_resonance(object, &result->resonance);
    put_lazy_rows(object, "functions",
                  (LazyRows){result->function_count, describe_function, functions_new(study, result), functions_free});
}

json_object *append_result(json_object *results, const Study *study, const Result *result) {
    json_object *object = append_object(results);
    describe_result(object, study, result);
    return object;
}

typedef struct {
    const Study *study;
    GPtrArray *results;
    uint64_t first, step;
} Points;

static void points_free(void *source) {
    g_ptr_array_unref(((Points *)source)->results);
    g_free(source);
}

static void describe_point(json_object *object, const void *source, size_t index) {
    const Points *points = source;
    describe_result(object, points->study, points->results->pdata[index]);
    put_count(object, "point", points->first + index * points->step);
}

void put_points(json_object *object, const Study *study, GPtrArray *results, uint64_t first, uint64_t step) {
    Points points = {study, g_ptr_array_ref(results), first, step};
    put_lazy_rows(object, "results",
                  (LazyRows){results->len, describe_point, g_memdup2(&points, sizeof points), points_free});
}

void put_machine(json_object *object, const Machine *machine) {
    put_text(object, "about", machine->about);
    put_number(object, "cost_s", distribution_mean(&machine->cost) / SECOND);
    put_number(object, "rearm_s", distribution_mean(&machine->rearm) / SECOND);
    put_number(object, "lateness_s", distribution_mean(&machine->lateness) / SECOND);
    put_number(object, "sleep_cost_s", distribution_mean(&machine->sleep_cost) / SECOND);
    put_time(object, "shortest_period_s", machine->shortest_period);
    put_number(object, "preemptions_per_second", interruptions_rate(&machine->preemptions, 0) * SECOND);
    put_number(object, "stalls_per_second", interruptions_rate(&machine->stalls, 0) * SECOND);
    put_number(object, "absent_share", machine_absent_share(machine));
}

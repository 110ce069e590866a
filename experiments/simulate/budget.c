#include "experiments/simulate/budget.h"

#include "base/arithmetic.h"
#include "estimators/variogram.h"
#include "sim/plan.h"

TallyShape trial_shape(const Study *study, const Plan *plan) {
    if (workload_has_threads(study->workload))
        return interval_tally_shape_for_threads(study->methods, study->method_count,
                                                sampler_timing(&plan->setup.sampler));
    return interval_tally_shape(study->methods, study->method_count, sampler_timing(&plan->setup.sampler), plan->slots,
                                !plan_needs_table(plan));
}

// The search for strides is slow where nearly all samples are of one function.
static double order_work(const Plan *plan, TallyShape shape) {
    const IndexedTimeline *timeline = plan->timeline;
    double length = (double)shape.run_capacity, sill = 1;
    if (length == 0) return 0;
    for (size_t i = 0; i < timeline->labels->function_count && !timeline->labels->inclusive; i++)
        sill -= square(timeline->long_run_shares[i]);
    return 3.5 * length +
           strides_work(length, fmin(4 * sqrt(fmax(plan->slots, length)), length / 4), fmax(sill, 1 / length));
}

double trial_work(const Study *study, const Plan *plan) {
    const Labels *labels = plan->timeline->labels;
    TallyShape shape = trial_shape(study, plan);
    // Each thread's samples are measured as a run of their own.
    double timers = fmin(study->workload->threads->len, plan->slots / 16);
    double by_timer = shape.logs ? 60 * plan->slots + timers * (5000 + 20 * (double)labels->function_count) : 0;
    return plan->work + by_timer + order_work(plan, shape) +
           (double)labels->function_count * (double)(8 + 6 * study->method_count) +
           (double)(shape.batches * (labels->function_count + labels->count)) * 1.5;
}

bool setup_work(const Study *study, const Setup *setup, double *work, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    Plan plan;
    if (!timeline || !plan_outline(timeline, setup, &plan, error)) return false;
    *work = trial_work(study, &plan) + study->listener.work * (double)timeline->labels->function_count;
    return true;
}

static double first_two_digits(double number) {
    double step = pow(10, fmax(floor(log10(number)) - 1, 0));
    return floor(number / step) * step;
}

ShortText work_text(double work) {
    return time_text((Time)fmin(first_two_digits(work) * NANOSECOND, (double)LONGEST_TIME));
}

bool affordable_trials(Study *study, const Setup *setups, size_t count, uint64_t most, double budget, GError **error) {
    double work = 0, heaviest = 0;
    Time duration = 0;
    for (size_t i = 0; i < count; i++) {
        double own;
        if (!setup_work(study, &setups[i], &own, error)) return false;
        work += own;
        duration = own > heaviest ? setups[i].duration : duration;
        heaviest = fmax(heaviest, own);
    }
    if (study->trials == 0 && work > MOST_UNASKED_WORK && work <= MOST_WORK)
        return fail_input(
            error,
            "a single trial%s would take about %s to simulate. Shorten --duration to %s or so, or give "
            "--trials to run it all the same",
            count > 1 ? " of every setting" : "", work_text(work).text,
            time_option_text((Time)pow(10, floor(log10(fmax((double)duration * 1e7 / heaviest, 1))))).text);
    if (study->trials == 0) study->trials = (uint64_t)fmin((double)most, first_two_digits(fmax(budget / work, 1)));
    if ((double)study->trials * work <= MOST_WORK) return true;
    return fail_input(error, "this is over the limit of about a day's work; lower --duration or --trials");
}

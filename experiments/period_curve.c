#include "experiments/period_curve.h"

#include "experiments/resolution.h"
#include "experiments/simulate/diagnosis.h"
#include "experiments/simulate/simulate.h"

#define REACH 3.0
// A resonance has a point this close on either side, so that it is drawn as narrow as it is. No fraction is near it.
#define BESIDE_RESONANCE (0.001 * G_SQRT2)

enum { THEORY_POINTS = 200, THEORY_RESONANCES = 44, TRIED_POINTS = 40, TRIED_RESONANCES = 16 };
enum { MOST_TRIALS = 200, FEWEST_TRIALS = 3 };

void period_curve_clear(PeriodCurve *curve) {
    g_clear_pointer(&curve->points, g_array_unref);
}

// Passes over a period that is impossible, such as one under a sample's cost or under that of a recording.
static void add_setup(GArray *setups, const Study *study, Setup setup, double period) {
    Time unit = setup.sampler.event ? EVENT : 1;
    setup.sampler.period = MAX(llround(period / (double)unit), 1) * unit;
    Study once = study_aside(study, 1);
    if (affordable_trials(&once, &setup, 1, 1, 0, NULL) && check_resolves_setup(study->workload, &setup, NULL))
        g_array_append_val(setups, setup);
}

static int by_period(const void *a, const void *b) {
    Time first = ((const Setup *)a)->sampler.period, second = ((const Setup *)b)->sampler.period;
    return (first > second) - (first < second);
}

// Also fills in the resonant periods.
static GArray *place_setups(const Study *study, const Setup *setup, Time middle, bool exact, GArray *resonances) {
    Time shortest = MAX((Time)((double)middle / REACH), 1),
         longest = (Time)fmin((double)middle * REACH, (double)LONGEST_TIME);
    GArray *setups = g_array_new(false, false, sizeof(Setup));
    size_t count = exact ? THEORY_POINTS : TRIED_POINTS;
    double ratio = (double)longest / (double)shortest;
    for (size_t i = 0; i < count; i++)
        add_setup(setups, study, *setup, (double)shortest * pow(ratio, (double)i / (double)(count - 1)));
    add_resonant_periods(study_timeline(study, &setup->sampler, NULL), shortest, longest,
                         exact ? THEORY_RESONANCES : TRIED_RESONANCES, resonances);
    for (size_t i = 0; i < resonances->len; i++)
        for (int side = -1; side <= 1; side++)
            add_setup(setups, study, *setup,
                      (double)g_array_index(resonances, Time, i) * (1 + side * BESIDE_RESONANCE));
    g_array_sort(setups, by_period);
    return setups;
}

static void add_point(PeriodCurve *curve, const Result *result, const char *name, const GArray *resonances) {
    const FunctionResult *function = &result->functions[followed_function(result, name)];
    CurvePoint point = {result->setup.sampler.period, result->method ? function->rmse.value : function->rmse_theory,
                        sqrt(function->true_share * (1 - function->true_share) / result->samples), false};
    for (size_t i = 0; i < resonances->len; i++)
        point.is_resonance |= g_array_index(resonances, Time, i) == point.period;
    g_array_append_val(curve->points, point);
}

bool find_period_curve(const Study *study, const Setup *setup, CurveRequest request, Progress progress,
                       PeriodCurve *curve, GError **error) {
    g_autofree Result *own = predict(study, setup, error);
    if (!own) return false;
    bool exact = !own->no_theory;
    Study each = study_aside(study, 0);
    each.skips_theory = !exact;
    g_autoptr(GArray) resonances = g_array_new(false, false, sizeof(Time));
    g_autoptr(GArray) setups = place_setups(&each, setup, request.middle, exact, resonances);
    const Setup *all = (const Setup *)(void *)setups->data;
    uint64_t most = study->trials ? CLAMP(study->trials, FEWEST_TRIALS, MOST_TRIALS) : MOST_TRIALS;
    bool affordable = exact || (affordable_trials(&each, all, setups->len, most, request.budget, NULL) &&
                                each.trials >= FEWEST_TRIALS);
    *curve = (PeriodCurve){g_array_new(false, false, sizeof(CurvePoint)), each.trials, !exact && each.trials < most};
    const char *name = own->functions[followed_function(own, request.function)].name;
    for (size_t i = 0; affordable && i < setups->len; i++) {
        g_autofree Result *result = exact ? predict(&each, &all[i], NULL) : simulate(&each, &all[i], progress, NULL);
        if (!progress_report(progress, 0)) return fail_cancelled(error);
        if (result) add_point(curve, result, name, resonances);
    }
    return true;
}

#include "experiments/tracing/error_curve.h"

#include "experiments/simulate/diagnosis.h"

enum { SHORTER_RUN_TRIALS = 200 };

bool measure_error_curve(const Study *study, const Result *result, ErrorCurve *curve, Progress progress,
                         GError **error) {
    Finding finding = diagnose(result).finding;
    *curve = (ErrorCurve){1,
                          {(double)result->setup.duration},
                          {largest_error(result, &(size_t){0})},
                          finding == FINDING_SOUND || finding == FINDING_NOISY || finding == FINDING_BEATING};
    Study brief = study_aside(study, MIN(study->trials, SHORTER_RUN_TRIALS));
    brief.skips_theory = true;
    for (; curve->count < MOST_CURVE_POINTS; curve->count++) {
        double shrink = pow(10, -0.5 * (double)curve->count);
        if (result->samples * shrink < 0.99) break;
        Setup setup = result->setup;
        setup.duration = MAX(llround((double)setup.duration * shrink), 1);
        g_autofree Result *shorter =
            simulate(&brief, &setup, progress_part(progress, (double)curve->count, MOST_CURVE_POINTS), error);
        if (!shorter) return false;
        curve->durations[curve->count] = (double)setup.duration;
        curve->errors[curve->count] = largest_error(shorter, &(size_t){0});
    }
    return true;
}

double overtaking_duration(const ErrorCurve *curve, double error) {
    const double *errors = curve->errors, *durations = curve->durations;
    if (!(errors[0] < error))
        return curve->keeps_falling && error > 0 ? durations[0] * pow(errors[0] / error, 2) : INFINITY;
    size_t above = 1;
    while (above < curve->count && errors[above] < error) above++;
    if (above == curve->count || isnan(errors[above]) || errors[above - 1] == 0) return durations[above - 1];
    double part = log(error / errors[above - 1]) / log(errors[above] / errors[above - 1]);
    return durations[above - 1] * pow(durations[above] / durations[above - 1], part);
}

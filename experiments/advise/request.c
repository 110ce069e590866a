#include "experiments/advise/request.h"

#include "estimators/sample_size.h"
#include "sim/schedule.h"

// With no limit given, sampling may take up to this share of the time.
#define MOST_OVERHEAD 0.5
#define LONGEST_PERIOD ((double)LONGEST_TIME / 10)
// Advice is rounded, to be easy to type.
enum { PERIOD_DIGITS = 4, DURATION_DIGITS = 3 };

// The value of the last of so many digits, and 1 at least.
static double step_for(double number, int digits) {
    return pow(10, fmax(floor(log10(number)) + 1 - digits, 0));
}

Time request_shortest_period(const Request *request) {
    const Setup *base = &request->base;
    if (base->sampler.event) return EVENT;
    double by_cost = request->cost / (request->most_overhead > 0 ? request->most_overhead : MOST_OVERHEAD);
    Time by_timer = MAX(MAX(SHORTEST_TIMER, base->sampler.tick), base->preset ? base->preset->shortest_period : 0);
    return MAX((Time)fmin(ceil(by_cost * (1 - 1e-12)), LONGEST_PERIOD), by_timer);
}

Time request_usable_period(const Request *request, double period) {
    const Preset *preset = request->base.preset;
    Time shortest = request_shortest_period(request), usable = 0;
    period = CLAMP(period, (double)shortest, LONGEST_PERIOD);
    for (int tries = 0; tries < 2000 && usable < shortest; tries++) {
        double step = fmax(step_for(period, PERIOD_DIGITS), request->base.sampler.event ? EVENT : 1);
        usable = preset ? preset_nearest_period(preset, (Time)period) : (Time)(round(period / step) * step);
        period *= 1.001;
    }
    return usable;
}

Setup request_sized(const Request *request, Setup setup, double samples, double yield) {
    Sampler *sampler = &setup.sampler;
    bool fit_period = request->duration_held;
    if (!request->duration_held) {
        double needed = samples * (double)setup.duration / samples_of(&setup, yield);
        double duration = fmin(needed, (double)LONGEST_TIME), step = step_for(duration, DURATION_DIGITS);
        if (setup.preset && preset_counts_seconds(setup.preset)) step = fmax(step, SECOND);
        setup.duration = (Time)(ceil(duration / step - 1e-9) * step);
        // A sampler that cannot alias can give back what rounding added, by a slightly lower rate.
        fit_period = needed > duration || ((double)setup.duration > 1.02 * needed && sampler_cannot_lock(sampler));
    }
    if (fit_period && !request->period_held) {
        double beyond_period = sampler_mean_gap(sampler) - (double)sampler->period;
        double period = (double)setup.duration * yield / samples - beyond_period;
        // Rounding the period up must not cost samples that are needed.
        for (int tries = 0; tries == 0 || (tries < 100 && samples_of(&setup, yield) < samples); tries++)
            sampler->period = request_usable_period(request, period * pow(0.999, tries * tries));
    }
    return setup;
}

double independent_samples(const Goal *goal, size_t functions) {
    return fmax(goal->precision > 0 ? samples_for_precision(goal->shares, functions, goal->precision, goal->confidence)
                                    : 1,
                goal->detect > 0 ? samples_for_detection(goal->detect, goal->confidence) : 1);
}

bool check_sample_count(double independent, GError **error) {
    return independent <= MOST_RANDOM_SLOTS / 2 ||
           fail_input(error,
                      "that takes %s samples, and advise can check %s; ask for a coarser --precision or --detect",
                      count_text(independent).text, count_text(MOST_RANDOM_SLOTS / 2).text);
}

double request_overhead(const Request *request, const Setup *setup, double samples) {
    return request->cost /
           (setup->sampler.event ? (double)setup->duration / samples : sampler_mean_gap(&setup->sampler));
}

#include "experiments/advise/request.h"

#include "base/arithmetic.h"
#include "experiments/record.h"

// With no limit given, sampling may take up to this share of the time.
#define MOST_OVERHEAD 0.5
#define LONGEST_PERIOD ((double)LONGEST_TIME / 10)
// A shorter recording would be largely of the program's loading.
#define SHORTEST_RECORDING (100 * MILLISECOND)
// Advice is rounded, to be easy to type.
enum { PERIOD_DIGITS = 4, DURATION_DIGITS = 3 };
// A program that drifts into a resonance of this order or more is still read fairly well.
enum { SAFE_ORDER = 5 };
// Periods are tried in groups: the later ones with more digits, for tiny loops, and then at higher rates.
enum { GROUP = 16, GROUPS_AT_ONE_RATE = 4, RATES = 3 };

// The value of the last of so many digits, and 1 at least.
static double step_for(double number, int digits) {
    return pow(10, fmax(floor(log10(number)) + 1 - digits, 0));
}

Time request_shortest_period(const Request *request) {
    const Setup *base = &request->base;
    if (base->sampler.event) return EVENT;
    double by_cost = request->cost / (request->most_overhead > 0 ? request->most_overhead : MOST_OVERHEAD);
    Time by_timer = MAX(MAX(SHORTEST_TIMER, base->sampler.tick), base->preset ? base->preset->shortest_period : 0);
    return MAX((Time)fmin(ceil(by_cost * (1 - 1e-12)), LONGEST_PERIOD), MAX(by_timer, request->shortest_period));
}

static Time usable_period(const Request *request, double period, int digits) {
    const Preset *preset = request->base.preset;
    Time shortest = request_shortest_period(request), usable = 0;
    period = fmax(fmin(period, request->longest_period ? (double)request->longest_period : LONGEST_PERIOD),
                  (double)shortest);
    for (int tries = 0; tries < 2000 && usable < shortest; tries++) {
        double step = fmax(step_for(period, digits), request->base.sampler.event ? EVENT : 1);
        usable = preset ? preset_nearest_period(preset, (Time)period) : (Time)(round(period / step) * step);
        period *= 1.001;
    }
    return usable;
}

Time request_usable_period(const Request *request, double period) {
    return usable_period(request, period, PERIOD_DIGITS);
}

double request_samples(const Request *request, const Setup *setup) {
    return (double)setup->duration * request->yield /
           fmax(sampler_mean_gap(&setup->sampler), (double)setup->sampler.tick);
}

Setup request_sized(const Request *request, Setup setup, double samples) {
    Sampler *sampler = &setup.sampler;
    bool fit_period = request->duration_held;
    if (!request->duration_held) {
        double needed = fmax(samples * (double)setup.duration / request_samples(request, &setup),
                             (double)request->shortest_duration);
        double duration = fmin(needed, (double)LONGEST_TIME), step = step_for(duration, DURATION_DIGITS);
        if (request->pass) step = (double)request->pass;
        if (setup.preset && preset_counts_seconds(setup.preset)) step = ceil(step / SECOND) * SECOND;
        setup.duration = (Time)(ceil(duration / step - 1e-9) * step);
        // A sampler that cannot alias can give back what rounding added, by a slightly lower rate.
        fit_period = needed > duration ||
                     ((double)setup.duration > 1.02 * needed && sampler_cannot_lock(sampler) && !request->pass);
    }
    if (fit_period && !request->period_held) {
        double beyond_period = sampler_mean_gap(sampler) - (double)sampler->period;
        double period = (double)setup.duration * request->yield / samples - beyond_period;
        // Rounding the period up must not cost samples that are needed.
        for (int tries = 0; tries == 0 || (tries < 100 && request_samples(request, &setup) < samples); tries++)
            sampler->period = request_usable_period(request, period * pow(0.999, tries * tries));
    }
    return setup;
}

// No resonance at the program's own speed counts for most, and then no low one within its drift.
static uint64_t safety_of(const IndexedTimeline *timeline, const Setup *setup) {
    double speed;
    uint64_t near = resonance_within(timeline, setup, setup->drift, &speed).order;
    return (find_resonance(timeline, setup).order ? 0 : SAFE_ORDER) + (near ? MIN(near, SAFE_ORDER) : SAFE_ORDER);
}

// Golden sections spread the periods evenly within a factor of 2^(1/4) of the first.
Setup request_clear_of_locks(const Request *request, const IndexedTimeline *timeline, Setup setup, double samples,
                             int attempt) {
    Setup first = request_sized(request, setup, samples), best = first;
    if (request->period_held || first.sampler.tick) return best;
    uint64_t highest = 0;
    for (int i = 0; i < GROUP * GROUPS_AT_ONE_RATE * RATES && highest < 2 * (uint64_t)SAFE_ORDER; i++) {
        int group = i / GROUP, quarterings = group / GROUPS_AT_ONE_RATE;
        double turn = remainder((i + attempt * GROUP) * GOLDEN_FRACTION, 1);
        double factor = exp2((request->duration_held ? -fabs(turn) : turn) / 2 - 2 * quarterings);
        setup = first;
        setup.sampler.period = usable_period(request, factor * (double)first.sampler.period,
                                             PERIOD_DIGITS + 2 * (group % GROUPS_AT_ONE_RATE));
        if (!request->duration_held) setup = request_sized(request, setup, samples);
        uint64_t safety = safety_of(timeline, &setup);
        if (safety > highest) highest = safety, best = setup;
    }
    return best;
}

Time request_prime_rate(const Request *request, Time period) {
    for (uint64_t rate = SECOND / period; rate >= 2; rate--) {
        uint64_t factor = 2;
        while (factor * factor <= rate && rate % factor) factor++;
        if (factor * factor > rate) return request_usable_period(request, (double)SECOND / (double)rate);
    }
    return period;
}

double request_overhead(const Request *request, const Setup *setup, double samples) {
    return request->cost /
           (setup->sampler.event ? (double)setup->duration / samples : sampler_mean_gap(&setup->sampler));
}

void request_fit_to_record(Request *request, bool first_held) {
    const Preset *preset = request->base.preset;
    Sampler *sampler = &request->base.sampler;
    if (sampler->clock != CLOCK_CPU || sampler->tick) return;
    // simprof record has perf run several timers, unless the question is what plain perf will count.
    if (preset && g_str_equal(preset->name, "perf") && request->goal.precision < 1) sampler->type = &STAGGERED_SAMPLER;
    if (sampler->type != &STAGGERED_SAMPLER) return;
    // Each of them starts with a whole period.
    if (!first_held) sampler->first = FIRST_PERIOD;
    double longest =
        goal_allows_unsampled(&request->goal) * (double)request->base.duration / sampler_cadence(sampler).timers;
    request->longest_period =
        MIN(request->duration_held ? MAX((Time)longest, sampler->period) : NEVER, LONGEST_RECORD_PERIOD);
    request->shortest_duration = SHORTEST_RECORDING;
}

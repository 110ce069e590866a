// The search, on one set of seeds:
//
// 1. Start with as many samples as independent sampling needs, and lower the rate while a run is too short to be
//    typical of the program.
// 2. Try other periods, and evenly spaced samples, which can need far fewer.
// 3. If nothing has met the goal, add samples to whatever came closest.
// 4. Confirm the best with more trials on other seeds, adding samples until it holds.
#include "experiments/advise/advise.h"

#include "experiments/simulate/diagnosis.h"
#include "sim/plan.h"

const Effort SEARCH_EFFORT = {1e8, 60, 600};
static const Effort CONFIRM_EFFORT = {1e9, 60, 20000};

// Exactly as many as independent sampling needs would pass only half of all checks.
#define MARGIN 1.03
#define MOST_SAMPLES_FACTOR 2000.0
#define MOST_TRIAL_WORK 1e8
#define VARIANTS_WORK 2e9
// Variants' periods are spread evenly, by golden sections, within this factor of the first either way: about 2^(1/4).
#define WIDEST_VARIANT 1.19
// A variant is tried with this share of the best setup's samples, so that only a real gain replaces it.
#define WORTHWHILE_SHARE 0.8
// The first factor by which samples grow: in the search, in confirming its best, and after a failed check.
#define SEARCH_STEP 1.2
#define CONFIRM_STEP 1.02
#define RETRY_STEP 1.1
enum { MOST_VARIANTS = 60, FEWEST_VARIANTS = 4, SAFE_ORDER = 5, MOST_RETRIES = 6 };

typedef struct {
    const Study *study;
    const Request *request;
    const IndexedTimeline *timeline;
    Goal goal;
    double yield;       // see request_sized
    double independent; // the samples that independent sampling needs
    double fewest;      // the samples that detection alone needs
    Progress progress;
    GError *error; // once set, every setup fails at once
    Candidate last;
    bool found;
    bool shuns_locks, shunned; // setups that can drift into a lock are passed over; and one was
    Setup best, closest;
    double closest_shortfall;
} Search;

static double samples_in(const Search *search, const Setup *setup) {
    return samples_of(setup, search->yield);
}

static Setup sized(const Search *search, Setup setup, double samples) {
    return request_sized(search->request, setup, fmax(samples, search->fewest), search->yield);
}

static double trial_work_of(const Search *search, const Setup *setup) {
    Plan plan;
    return plan_outline(search->timeline, setup, &plan, NULL) ? plan.work : INFINITY;
}

// Where failures are too rare to count, the errors must be no larger than those of enough independent samples.
static bool errors_are_small(const Search *search) {
    const Result *result = search->last.result;
    double largest = 0, allowed = 0;
    for (size_t i = 0; i < result->function_count; i++) {
        largest = fmax(largest, search->last.mse[i]);
        allowed = fmax(allowed, search->goal.shares[i] * (1 - search->goal.shares[i]) / search->independent);
    }
    return search->goal.precision == 0 || largest <= allowed * (1 + 3 * sqrt(2 / (double)result->trials));
}

static bool is_resolved(const Search *search) {
    return (double)search->last.result->trials * (1 - search->goal.confidence) >= 2;
}

// Theory stands behind as many samples as independent sampling needs, so those pass unless the trials speak against
// them. Fewer must prove themselves.
static bool passes_once(Search *search, const Setup *setup, Effort effort) {
    if (search->error ||
        !try_candidate(search->study, setup, &search->goal, effort, search->progress, &search->last, &search->error))
        return false;
    double confidence = search->goal.confidence, trials = (double)search->last.result->trials;
    double error = sqrt(confidence * (1 - confidence) / trials);
    if (samples_in(search, setup) < search->independent * (1 + MARGIN) / 2)
        return samples_in(search, setup) >= search->fewest && search->last.success >= confidence + 1.5 * error;
    return search->last.success >= confidence - 2.5 * error - 1 / trials &&
           (is_resolved(search) || errors_are_small(search));
}

// It must hold under drift, and also at the program's own speed, which drift alone would hardly ever draw.
static bool passes(Search *search, const Setup *setup, Effort effort) {
    bool passed = passes_once(search, setup, effort);
    if (passed && setup->drift > 0 && !sampler_cannot_lock(&setup->sampler)) {
        Setup steady = *setup;
        steady.drift = 0;
        double speed;
        passed = passes_once(search, &steady, effort);
        if (passed && !is_resolved(search) && resonance_within(search->timeline, setup, setup->drift, &speed).order) {
            steady = setup_at_speed(&steady, speed);
            passed = passes_once(search, &steady, effort);
        }
    }
    if (search->error) return false;
    double shortfall = search->goal.precision > 0 ? search->last.error : 1 - search->last.success;
    if (shortfall < search->closest_shortfall) search->closest_shortfall = shortfall, search->closest = *setup;
    return passed;
}

static bool same_size(const Setup *a, const Setup *b) {
    return a->duration == b->duration && a->sampler.period == b->sampler.period;
}

// A setup that can drift into a lock may meet the goal over all speeds together, and yet be far off at one of them.
static bool is_allowed(Search *search, const Setup *setup) {
    if (!search->shuns_locks || setup->sampler.type->timer != TIMER_REPEATS || setup->sampler.tick) return true;
    double speed;
    uint64_t order = resonance_within(search->timeline, setup, setup->drift, &speed).order;
    search->shunned |= order && order < SAFE_ORDER;
    return !order || order >= SAFE_ORDER;
}

// Comes down from a setup that passes in small steps, so as not to leap to a size that is merely lucky.
static void shrink(Search *search, Setup setup) {
    for (double step = 0.75; step < 0.98;) {
        Setup smaller = sized(search, setup, samples_in(search, &setup) * step);
        if (samples_in(search, &smaller) < samples_in(search, &setup) && is_allowed(search, &smaller) &&
            passes(search, &smaller, SEARCH_EFFORT))
            setup = smaller;
        else
            step = sqrt(step);
    }
    if (!search->found || samples_in(search, &setup) < samples_in(search, &search->best)) search->best = setup;
    search->found = true;
}

// Where the last candidate's runs were too short to be typical, half the rate helps more than twice the samples.
static bool lower_rate(Search *search, Setup *setup) {
    const Request *request = search->request;
    double tolerance = search->goal.precision > 0 ? search->goal.precision : search->goal.detect;
    if (search->error || request->period_held || request->duration_held || search->last.truth_error < tolerance / 4)
        return false;
    Setup slower = *setup;
    slower.sampler.period = request_usable_period(request, 2 * (double)setup->sampler.period);
    slower = sized(search, slower, MARGIN * search->independent);
    if (slower.duration <= setup->duration || trial_work_of(search, &slower) > MOST_TRIAL_WORK) return false;
    *setup = slower;
    return true;
}

static Setup start(Search *search) {
    Setup setup = sized(search, search->request->base, MARGIN * search->independent);
    while (!passes(search, &setup, SEARCH_EFFORT))
        if (!lower_rate(search, &setup)) return setup;
    shrink(search, setup);
    return setup;
}

static void try_variants(Search *search, Setup first) {
    const Request *request = search->request;
    if (request->sampler_held && sampler_cannot_lock(&first.sampler)) return;
    if (!request->sampler_held) first.sampler.type = &FIXED_SAMPLER, first.sampler.jitter = 0;
    double each = fmin(trial_work_of(search, &first) * (double)SEARCH_EFFORT.most, SEARCH_EFFORT.work);
    int count = request->period_held ? 1 : (int)CLAMP(VARIANTS_WORK / 2 / each, FEWEST_VARIANTS, MOST_VARIANTS);
    for (int i = request->sampler_held; i < count && !search->error; i++) {
        double factor = exp2(remainder(i * GOLDEN_FRACTION, 1) / 2);
        double samples =
            search->found ? WORTHWHILE_SHARE * samples_in(search, &search->best) : MARGIN * search->independent;
        if (request->duration_held) samples = fmin(samples, samples_in(search, &first));
        Setup variant = first;
        if (!request->period_held)
            variant.sampler.period = request_usable_period(request, factor * (double)first.sampler.period);
        // With the duration held, the number of samples is what picks the period.
        variant = sized(search, variant, request->duration_held ? samples * factor / WIDEST_VARIANT : samples);
        bool improves = !search->found || samples_in(search, &variant) < samples_in(search, &search->best);
        if (improves && is_allowed(search, &variant) && passes(search, &variant, SEARCH_EFFORT))
            shrink(search, variant);
    }
}

// Every whole rate near a low default may lock, where a higher one would not.
static void try_higher_rates(Search *search, Setup setup) {
    const Request *request = search->request;
    if (request->period_held || request->duration_held || setup.sampler.tick) return;
    for (int round = 0; round < 3 && !search->found && !search->error; round++) {
        setup.sampler.period = request_usable_period(request, (double)setup.sampler.period / 4);
        try_variants(search, setup);
    }
}

// Why more samples would not help the last candidate, if they would not.
static Obstacle lasting_obstacle(const Search *search) {
    const Result *result = search->last.result;
    Diagnosis diagnosis = diagnose(result);
    if (diagnosis.finding == FINDING_LOCKED && result->setup.drift == 0) return OBSTACLE_LOCK;
    for (size_t i = 0; i < result->function_count; i++) {
        const FunctionResult *function = &result->functions[i];
        if (search->goal.precision > 0 &&
            fabs(function->bias.value) - 4 * function->bias.error > search->goal.precision)
            return OBSTACLE_BIAS;
        if (search->goal.detect > 0 && function->true_share >= search->goal.detect && function->highest == 0 &&
            function->true_share * result->samples * (double)result->trials > 1000)
            return OBSTACLE_BIAS;
    }
    bool untypical = search->goal.precision > 0 && search->last.truth_error > search->goal.precision;
    return search->request->duration_held && untypical ? OBSTACLE_UNTYPICAL : OBSTACLE_NONE;
}

// Adds samples, in ever larger steps, until the setup passes.
static Obstacle grow(Search *search, Setup *setup, double step, Effort effort) {
    while (!passes(search, setup, effort) && !search->error) {
        Obstacle obstacle = lasting_obstacle(search);
        bool period_moves = search->request->duration_held && !search->request->period_held;
        if (obstacle && !(obstacle == OBSTACLE_LOCK && period_moves && !setup->sampler.tick)) return obstacle;
        if (samples_in(search, setup) >= search->independent && sampler_cannot_lock(&setup->sampler) &&
            lower_rate(search, setup))
            continue;
        Setup larger = sized(search, *setup, samples_in(search, setup) * step + 1);
        if (same_size(&larger, setup) && step >= 2) return OBSTACLE_TOO_FEW;
        if (samples_in(search, &larger) > MOST_SAMPLES_FACTOR * search->independent ||
            trial_work_of(search, &larger) > MOST_TRIAL_WORK)
            return OBSTACLE_TOO_SLOW;
        *setup = larger;
        step = fmin(pow(step, 1.5), 3);
    }
    return OBSTACLE_NONE;
}

// Nobody knows how many candidates a stage will take, so progress stands still within one.
static void reach(Search *search, double done) {
    search->progress.from = search->progress.to = done;
}

static Obstacle find_best(Search *search) {
    reach(search, 0.1);
    Setup first = start(search), fallback = search->best;
    bool has_fallback = search->found;
    reach(search, 0.3);
    search->shuns_locks = true;
    try_variants(search, first);
    try_higher_rates(search, first);
    search->shuns_locks = false;
    if (!search->found && search->shunned) try_variants(search, first);
    if (!search->found && !search->error) {
        Setup setup = search->request->sampler_held ? search->closest : first;
        Obstacle obstacle = grow(search, &setup, SEARCH_STEP, SEARCH_EFFORT);
        if (obstacle || search->error) return obstacle;
        shrink(search, setup);
    }
    reach(search, 0.6);
    search->best.seed = fallback.seed = search->request->base.seed + 1;
    Obstacle obstacle = grow(search, &search->best, CONFIRM_STEP, CONFIRM_EFFORT);
    bool overtaken =
        has_fallback && (obstacle || samples_in(search, &search->best) > MARGIN * samples_in(search, &fallback));
    if (!overtaken || grow(search, &fallback, CONFIRM_STEP, CONFIRM_EFFORT)) return obstacle;
    if (obstacle || samples_in(search, &fallback) < samples_in(search, &search->best)) search->best = fallback;
    return OBSTACLE_NONE;
}

// A setup that was confirmed by luck gets more samples, and a check on seeds that are fresh again.
static bool check_and_mend(const Search *search, Advice *advice, GError **error) {
    Progress progress = {search->progress.report, 0.7, 1};
    for (int retry = 0; advice_check(search->study, &search->goal, progress, advice, error); retry++) {
        if (advice->obstacle || !advice_falls_short(advice, &search->goal)) return true;
        if (retry == MOST_RETRIES) {
            advice->obstacle = search->request->duration_held ? OBSTACLE_TOO_FEW : OBSTACLE_TOO_SLOW;
            return true;
        }
        advice->setup = sized(search, advice->setup, RETRY_STEP * samples_in(search, &advice->setup) + 1);
        advice->setup.seed++;
    }
    return false;
}

bool advice_search(const Study *study, const IndexedTimeline *timeline, const Request *request, const Goal *goal,
                   Progress progress, Advice *advice, GError **error) {
    Search search = {.study = study,
                     .request = request,
                     .timeline = timeline,
                     .goal = *goal,
                     .yield = timeline->counted_ticks / study->workload->mean_pass,
                     .independent = advice->independent_samples,
                     .fewest = independent_samples(&(Goal){.detect = goal->detect, .confidence = goal->confidence}, 0),
                     .progress = progress,
                     .closest_shortfall = INFINITY};
    advice->obstacle = find_best(&search);
    candidate_clear(&search.last);
    if (search.error) {
        g_propagate_error(error, search.error);
        return false;
    }
    advice->setup = advice->obstacle ? search.closest : search.best;
    advice->slowed =
        !request->duration_held && advice->setup.sampler.period > 1.5 * (double)request->base.sampler.period;
    // What drift would hide must show in the check.
    if (advice->obstacle == OBSTACLE_LOCK) advice->setup.drift = 0;
    return check_and_mend(&search, advice, error);
}

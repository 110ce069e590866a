// A run gets the samples that independent sampling needs, and never fewer: evenly spaced samples can do far better in a
// model, but only by leaning on step times that no real program keeps. The run is then simulated, and made longer until
// it meets the goal or shows why it cannot.
#include "experiments/advise/advise.h"

#include "experiments/advise/shares.h"
#include "experiments/simulate/diagnosis.h"
#include "sim/schedule.h"
#include "sim/theory/worst_case.h"
#include "workloads/loop_of_shares.h"

static const Effort GLANCE = {1e7, 20, 200}, FULL_CHECK = {1.2e8, 60, 20000};

// Exactly as many as independent sampling needs would pass only half of all checks.
#define MARGIN 1.03
// In one round: of the samples, and of the period.
#define MOST_GROWTH 4.0
#define MOST_SLOWING 32.0
#define MOST_SAMPLES_FACTOR 2000.0
enum { MOST_ROUNDS = 16, MOST_PERIODS = 4 };

typedef struct {
    const Study *study;
    const IndexedTimeline *timeline;
    Request request;
    Goal goal;
    Progress progress;
    Advice *advice;
    double samples; // that the setup is sized for
    double work;    // of one trial of each round after the first
    int periods;    // that have been given up as locked
    Check other;    // the better of the two checks, where there are two
} Adviser;

// Whether nothing but an assumption about the program stands between this sampler and a lock. Jitter that a profiler
// adds on purpose has a worst case; a late wake-up is only a guess about the machine.
static bool needs_assumption(const Sampler *sampler) {
    return !sampler_cannot_lock(sampler) && (sampler->tick || sampler->jitter == 0 || !sampler_cadence(sampler).sums);
}

// A trace, or a recording in order, is of a program that ran once.
static bool has_an_end(const Workload *workload) {
    return workload_is_trace(workload) && workload->resolution != NEVER;
}

static bool set_goal(Adviser *adviser, size_t functions, GError **error) {
    Goal *goal = &adviser->goal;
    Advice *advice = adviser->advice;
    *goal = adviser->request.goal;
    goal->shares = advice->shares;
    bool is_poisson = sampler_cadence(&adviser->request.base.sampler).draw == DRAW_EXPONENTIAL;
    // A Poisson count's own spread makes a miss likelier: exp(-Np) in place of (1 - p)^N.
    double detect = is_poisson ? -expm1(-goal->detect) : goal->detect, widest = 0;
    goal->independent = detect > 0 ? samples_for_detection(detect, goal->confidence) : 1;
    for (size_t i = 0; i < functions; i++) widest = fmax(widest, fmin(goal->shares[i], 1 - goal->shares[i]));
    if (goal->precision > 0 && goal->precision < 1) {
        goal->independent =
            fmax(goal->independent, samples_for_precision(goal->shares, functions, goal->precision, goal->confidence));
        advice->samples_for_one =
            samples_for_precision((double[]){advice->for_any ? 0.5 : widest}, 1, goal->precision, goal->confidence);
    }
    advice->independent_samples = goal->independent;
    advice->assumes_no_lock = needs_assumption(&adviser->request.base.sampler);
    // Several timers that each start with a whole period can each end a sample short.
    const Sampler *sampler = &adviser->request.base.sampler;
    double spare = sampler->first == FIRST_PERIOD ? sampler_cadence(sampler).timers : 0;
    adviser->samples = ceil(fmax(MARGIN * goal->independent, goal->independent + spare));
    return goal->independent <= MOST_RANDOM_SLOTS / 2 ||
           fail_input(error,
                      "that takes %s samples, and advise can check %s; ask for a coarser --precision or --detect",
                      count_text(goal->independent).text, count_text(MOST_RANDOM_SLOTS / 2).text);
}

static Setup sized(const Adviser *adviser, Setup setup) {
    if (!adviser->advice->assumes_no_lock || adviser->advice->for_any)
        return request_sized(&adviser->request, setup, adviser->samples);
    return request_clear_of_locks(&adviser->request, adviser->timeline, setup, adviser->samples, adviser->periods);
}

// So clearly that more trials would be wasted on it.
static bool fails_plainly(const Check *check, const Goal *goal) {
    double trials = (double)check->result->trials, allowed = trials * (1 - goal->confidence);
    return check->shortfall > 1.5 && trials * (1 - check->success) > allowed + 3 * sqrt(allowed) + 1;
}

// It must hold under drift, and also at the program's own speed, which drift alone would hardly ever draw.
static bool check_at_both_speeds(Adviser *adviser, Setup setup, Effort effort, GError **error) {
    Check *check = &adviser->advice->check, *other = &adviser->other;
    double drift = setup.drift;
    setup.drift = 0;
    effort.work /= drift > 0 ? 2 : 1;
    check_clear(other);
    if (!check_setup(adviser->study, &setup, &adviser->goal, effort, adviser->progress, check, error)) return false;
    if (drift == 0 || fails_plainly(check, &adviser->goal)) return true;
    setup.drift = drift;
    if (!check_setup(adviser->study, &setup, &adviser->goal, effort, adviser->progress, other, error)) return false;
    if (other->shortfall > check->shortfall ||
        (other->shortfall == check->shortfall && other->success < check->success)) {
        Check worse = *other;
        *other = *check;
        *check = worse;
    }
    return true;
}

// Each round has seeds of its own, so that a lucky draw is not carried from one to the next.
static bool check_round(Adviser *adviser, int round, GError **error) {
    Setup setup = adviser->advice->setup;
    setup.seed += (uint64_t)round << 32;
    bool glances = round == 0 || adviser->advice->check.shortfall > MOST_GROWTH;
    if (glances && !check_at_both_speeds(adviser, setup, GLANCE, error)) return false;
    if (glances && fails_plainly(&adviser->advice->check, &adviser->goal)) return true;
    return check_at_both_speeds(adviser, setup, FULL_CHECK, error);
}

// Why more samples at this period would not help, if they would not.
static Obstacle lasting_obstacle(const Adviser *adviser) {
    const Goal *goal = &adviser->goal;
    const Check *check = &adviser->advice->check;
    const Result *result = check->result;
    bool untypical = goal->precision > 0 && check->truth_error > goal->precision;
    if (untypical) return adviser->request.duration_held ? OBSTACLE_UNTYPICAL : OBSTACLE_NONE;
    Finding finding = diagnose(result).finding;
    bool may_be_locked = finding == FINDING_LOCKED || (finding == FINDING_UNCLEAR && isinf(result->resonance.beat));
    if (may_be_locked && result->setup.drift == 0) return OBSTACLE_LOCK;
    for (size_t i = 0; i < result->function_count && finding == FINDING_BIASED; i++) {
        const FunctionResult *function = &result->functions[i];
        if (goal->precision > 0 && fabs(function->bias.value) - 4 * function->bias.error > goal->precision)
            return OBSTACLE_BIAS;
        if (goal->detect > 0 && function->true_share >= goal->detect && function->highest == 0) return OBSTACLE_BIAS;
    }
    return OBSTACLE_NONE;
}

// The setup to try after one that fell short. Where runs differ from each other by far more than the goal, it is their
// length that must grow and not their samples.
static Setup next_setup(Adviser *adviser) {
    Advice *advice = adviser->advice;
    Request *request = &adviser->request;
    const Workload *workload = adviser->study->workload;
    Setup setup = advice->setup;
    double stray =
        advice->check.truth_error / (adviser->goal.precision > 0 ? adviser->goal.precision : adviser->goal.detect);
    Time slower =
        request_usable_period(request, (double)setup.sampler.period * CLAMP(16 * stray * stray, 2, MOST_SLOWING));
    if (stray > 0.25 && has_an_end(workload) && !request->pass && !request->duration_held) {
        request->pass = trace_length(workload);
    } else if (stray > (advice->slowed ? 0.25 : 2) && adviser->goal.precision > 0 && !request->pass &&
               !request->period_held && !request->duration_held && slower > setup.sampler.period) {
        setup.sampler.period = slower;
        advice->slowed = true;
    } else {
        adviser->samples = request_samples(request, &setup) * fmin(MARGIN * advice->check.shortfall, MOST_GROWTH) + 1;
    }
    return sized(adviser, setup);
}

// All the rounds together are to stay under about half a minute.
static bool is_within_reach(Adviser *adviser, const Setup *setup) {
    double work;
    return setup_work(adviser->study, setup, &work, NULL) && work <= MOST_TRIAL_WORK &&
           (adviser->work += work) <= 2 * MOST_TRIAL_WORK;
}

// Moves on to a setup that may do better, or says why there is none.
static Obstacle improve(Adviser *adviser) {
    Advice *advice = adviser->advice;
    Obstacle obstacle = lasting_obstacle(adviser);
    bool moves_period = obstacle == OBSTACLE_LOCK && ++adviser->periods < MOST_PERIODS;
    if (obstacle && !moves_period) return obstacle;
    Setup next = moves_period ? sized(adviser, advice->setup) : next_setup(adviser);
    if (next.duration == advice->setup.duration && next.sampler.period == advice->setup.sampler.period)
        return obstacle ? obstacle : adviser->request.duration_held ? OBSTACLE_TOO_FEW : OBSTACLE_TOO_SLOW;
    if (adviser->samples > MOST_SAMPLES_FACTOR * adviser->goal.independent) return OBSTACLE_TOO_SLOW;
    if (!is_within_reach(adviser, &next)) {
        if (obstacle) return obstacle;
        advice->unchecked = next;
        return OBSTACLE_WORK;
    }
    advice->setup = next;
    return OBSTACLE_NONE;
}

// What fewer samples than independent sampling needs can be counted on for, whatever the model makes of them.
static void promise_no_more(const Goal *goal, size_t functions, double samples, Check *check) {
    if (goal->detect > 0) check->success = fmin(check->success, -expm1(samples * log1p(-goal->detect)));
    if (goal->precision == 0 || goal->precision >= 1) return;
    check->success = fmin(check->success, chance_of_precision(goal->shares, functions, goal->precision, samples));
    double needed = samples_for_precision(goal->shares, functions, goal->precision, goal->confidence);
    check->error = fmax(check->error, fmin(goal->precision * sqrt(needed / samples), 1));
}

// Over random phases a lock is unbiased, so the mean of R runs has 1 / R of a run's squared error. The workload's
// independent samples say how small that must be.
static bool count_runs_to_pool(Adviser *adviser, GError **error) {
    Advice *advice = adviser->advice;
    const Goal *goal = &adviser->goal;
    if (!check_at_both_speeds(adviser, advice->setup, FULL_CHECK, error)) return false;
    const Result *result = advice->check.result;
    bool unbiased = goal->detect == 0 && result->empty_trials == 0;
    for (const FunctionResult *each = result->functions; each < result->functions + result->function_count; each++)
        unbiased &= fabs(each->bias.value) <= 3 * each->bias.error + goal->precision / 10;
    double runs =
        ceil(goal->independent * square(advice->check.rmse) / goal_largest_variance(goal, result->function_count));
    advice->runs_to_pool = unbiased ? runs : 0;
    return true;
}

static bool settle(Adviser *adviser, GError **error) {
    Advice *advice = adviser->advice;
    const Goal *goal = &adviser->goal;
    for (int round = 0; !advice->obstacle; round++) {
        // Nobody knows how many rounds it will take, so each has half of what is left.
        adviser->progress.from = 1 - exp2(-round);
        adviser->progress.to = 1 - exp2(-round - 1);
        if (!check_round(adviser, round, error)) return false;
        advice->samples = advice->check.result->samples;
        advice->check.shortfall = fmax(advice->check.shortfall, goal->independent / fmax(advice->samples, 1));
        if (advice->check.shortfall <= 1) break;
        advice->obstacle = round == MOST_ROUNDS ? OBSTACLE_TOO_SLOW : improve(adviser);
    }
    if (advice->obstacle == OBSTACLE_LOCK && !count_runs_to_pool(adviser, error)) return false;
    if (advice->samples < goal->independent)
        promise_no_more(goal, advice->check.result->function_count, advice->samples, &advice->check);
    advice->counts = counts_new(adviser->timeline, goal, &advice->check);
    if (adviser->other.result) counts_widen(advice->counts, goal, &adviser->other);
    return true;
}

static bool try_worst_resonance(const Adviser *adviser, GError **error) {
    Advice *advice = adviser->advice;
    const Setup *setup = &advice->setup;
    advice->resonance = resonance_within(adviser->timeline, setup, adviser->request.drift, &advice->resonant_speed);
    if (!advice->resonance.order) return true;
    Setup locked = setup_at_speed(setup, advice->resonant_speed);
    locked.drift = 0;
    g_auto(Check) check = {0};
    if (!check_setup(adviser->study, &locked, &adviser->goal, GLANCE, (Progress){adviser->progress.report, 1, 1},
                     &check, error))
        return false;
    advice->resonant_rmse = check.rmse;
    if (setup->drift > 0 && check_is_blind(&advice->check, &adviser->goal))
        counts_widen(advice->counts, &adviser->goal, &check);
    return true;
}

static void adviser_clear(Adviser *adviser) {
    check_clear(&adviser->other);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Adviser, adviser_clear)

bool advise(const Study *study, Request request, Progress progress, Advice *advice, GError **error) {
    const Workload *workload = study->workload;
    const IndexedTimeline *timeline = study_timeline(study, &request.base.sampler, error);
    if (!timeline) return false;
    request.yield = timeline->counted_ticks / workload->mean_pass * setup_cpu_shortage(&request.base, timeline);
    // A program's speed is nothing to a sampler that cannot lock.
    if (sampler_cannot_lock(&request.base.sampler)) request.base.drift = 0;
    g_auto(Adviser) adviser = {study, timeline, request, .progress = progress, .advice = advice};
    advice->shares = g_new(double, timeline->labels->function_count);
    if (!find_shares(study, request.base, progress, advice->shares, error) ||
        !set_goal(&adviser, timeline->labels->function_count, error))
        return false;
    g_autoptr(Workload) with_small = plant_function(timeline, &request.base.sampler, request.goal.detect);
    g_auto(Study) planted = study_new(with_small, false);
    planted.threads = study->threads;
    adviser.goal.planted = with_small ? &planted : NULL;
    // A program that ends too soon must be run again, from start to end.
    if (has_an_end(workload) && !request.duration_held &&
        (double)request_sized(&request, request.base, adviser.samples).duration > workload->mean_pass)
        adviser.request.pass = trace_length(workload);
    advice->setup = sized(&adviser, request.base);
    if (!settle(&adviser, error)) return false;
    if (adviser.request.pass) advice->passes = advice->setup.duration / adviser.request.pass;
    return try_worst_resonance(&adviser, error);
}

// The made-up loop is one gap long, which is the hardest for a sampler that can take it. Any other's is out of step.
bool advise_for_any(const Study *study, Request request, Progress progress, Advice *advice, GError **error) {
    Sampler *sampler = &request.base.sampler;
    request.yield = 1;
    request.base.drift = 0;
    g_auto(Adviser) adviser = {.request = request, .progress = progress, .advice = advice};
    size_t functions = hardest_shares(&request.goal, &advice->shares);
    advice->for_any = true;
    if (!set_goal(&adviser, functions, error)) return false;
    if (advice->assumes_no_lock && !request.period_held && !sampler->event)
        sampler->period = request_prime_rate(&request, sampler->period);
    if (!advice->assumes_no_lock && !sampler_cannot_lock(sampler))
        adviser.samples *=
            worst_design_effect(sampler_timing(sampler).wander, request.goal.precision > 0 ? 0.5 : request.goal.detect);
    advice->setup = sized(&adviser, request.base);
    double loop = sampler_mean_gap(&advice->setup.sampler) * (advice->assumes_no_lock ? GOLDEN_FRACTION : 1);
    if (!(advice->made_up = loop_of_shares(advice->shares, functions, loop, error))) return false;
    g_auto(Study) own = study_new(advice->made_up, false);
    own.threads = study->threads;
    adviser.study = &own;
    return (adviser.timeline = study_timeline(&own, sampler, error)) && settle(&adviser, error);
}

void advice_clear(Advice *advice) {
    check_clear(&advice->check);
    g_free(advice->shares);
    g_free(advice->counts);
    workload_free(advice->made_up);
    *advice = (Advice){0};
}

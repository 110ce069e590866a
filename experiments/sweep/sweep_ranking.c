// Resonances are too narrow for a sweep's own points to show how bad a neighbourhood gets. So a point is also probed at
// the resonances within its reach, and at the two ends of that reach, which may lie on the flank of one beyond it.
//
// Probes can only add to what the swept points show. The search for the safest therefore starts with the point that
// looks best, and drops any other as soon as it is known to be worse.
#include "experiments/sweep/sweep_ranking.h"

#include "sim/plan.h"

// Of each loop. The lowest order alone can be lucky: five points read a 20% function exactly.
enum { PROBED_RESONANCES = 4 };
// A probe that theory cannot answer runs a fraction of a point's trials, which is enough to show a spike.
enum { PROBE_TRIALS_DIVISOR = 8, FEWEST_PROBE_TRIALS = 8 };

typedef struct {
    RankedPoint ranked;
    size_t line; // shared by the points that differ in period alone
} Point;

typedef struct {
    Study study;
    bool exact;
    Progress progress;
    double probed, most_probed; // points
    GHashTable *errors;         // of the probes so far, as neighbours share their resonances
} Prober;

static const Setup *setup_of(const Point *point) {
    return &point->ranked.result->setup;
}

// Each starts with the errors of its neighbours in the sweep. A line's periods come together, in rising order.
static GArray *points_of(const GPtrArray *results) {
    GArray *array = g_array_set_size(g_array_new(false, true, sizeof(Point)), results->len);
    Point *points = &g_array_index(array, Point, 0);
    for (size_t i = 0; i < results->len; i++) {
        Point *point = &points[i];
        double error = largest_error(results->pdata[i], &(size_t){0});
        point->ranked = (RankedPoint){results->pdata[i], error, error};
        if (i > 0) point->line = point[-1].line + !on_one_line(setup_of(point - 1), setup_of(point), AXIS_PERIOD);
        for (size_t j = i; j > 0 && points[j - 1].line == point->line; j--) {
            Point *below = &points[j - 1];
            if ((double)setup_of(point)->sampler.period > (1 + NEARBY) * (double)setup_of(below)->sampler.period) break;
            if (below->ranked.error > point->ranked.nearby) point->ranked.nearby = below->ranked.error;
            if (error > below->ranked.nearby) below->ranked.nearby = error;
        }
    }
    return array;
}

// As a program at `speed` meets the setup, whose samples are `gap` apart in the program's own time.
static Setup drifted(Setup setup, double speed, double gap) {
    if (setup.sampler.tick) return setup_at_speed(&setup, speed);
    // Changing only the period makes one probe of a resonance serve all the points around it.
    setup.sampler.period = MAX(setup.sampler.period + llround((speed - 1) * gap), 1);
    return setup;
}

static GArray *probes_around(const IndexedTimeline *timeline, const Setup *setup) {
    g_autoptr(GArray) resonances = resonances_within(timeline, setup, NEARBY, PROBED_RESONANCES);
    GArray *probes = g_array_new(false, false, sizeof(Setup));
    for (size_t i = 0; i < resonances->len; i++) {
        const NearResonance *near = &g_array_index(resonances, NearResonance, i);
        double exact_gap = (double)near->resonance.loop * (double)near->resonance.loops / (double)near->resonance.order;
        Setup probe = drifted(*setup, near->speed, exact_gap / near->speed);
        g_array_append_val(probes, probe);
    }
    double period = (double)setup->sampler.period;
    return g_array_append_vals(probes,
                               (Setup[]){drifted(*setup, 1 - NEARBY, period), drifted(*setup, 1 + NEARBY, period)}, 2);
}

bool affordable_ranking(const Study *study, const GArray *points, GError **error) {
    // A budget that pays for several trials a point leaves room for the probes.
    if (study->trials > 1) return true;
    double work = 0, own;
    for (size_t i = 0; i < points->len; i++) {
        const Setup *point = &g_array_index(points, Setup, i);
        if (!setup_work(study, point, &own, error)) return false;
        const IndexedTimeline *timeline = study_timeline(study, &point->sampler, NULL);
        g_autoptr(GArray) probes = probes_around(timeline, point);
        work += theory_ruled_out(timeline, point) ? own * (1 + probes->len) : own;
    }
    return work <= MOST_UNASKED_WORK ||
           fail_input(error,
                      "a single trial of every setting, and of the periods that it may drift to, would take up to %s. "
                      "Shorten --duration, or give --trials to run it all the same",
                      work_text(work).text);
}

static char *probe_key(const Point *point, const Setup *probe) {
    return g_strdup_printf("%zu %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, point->line, probe->sampler.period,
                           probe->sampler.tick);
}

// A probe can lie just past a limit that its point is within. It then has no result, and says nothing.
static void note_probe(Prober *prober, Point *point, const Setup *probe, const Result *result) {
    double largest = result ? largest_error(result, &(size_t){0}) : NAN;
    g_hash_table_insert(prober->errors, probe_key(point, probe), g_memdup2(&largest, sizeof largest));
    point->ranked.nearby = fmax(point->ranked.nearby, largest);
}

// From an earlier probe or from theory. False where it takes trials.
static bool answer_at_once(Prober *prober, Point *point, const Setup *probe) {
    g_autofree char *key = probe_key(point, probe);
    const double *known = g_hash_table_lookup(prober->errors, key);
    if (known) {
        point->ranked.nearby = fmax(point->ranked.nearby, *known);
        return true;
    }
    g_autofree Result *result = predict(&prober->study, probe, NULL);
    if (result && result->no_theory && !prober->exact) return false;
    note_probe(prober, point, probe, result);
    return true;
}

// The progress stands still within a point.
static Progress progress_so_far(const Prober *prober) {
    Progress part = progress_part(prober->progress, prober->probed, prober->most_probed);
    return (Progress){part.report, part.from, part.from};
}

// Side by side, since a probe may have too few trials to share among the threads.
static void simulate_probes(Prober *prober, Point *point, const Setup *probes, int count) {
    Study own = prober->study;
    own.threads /= count;
    own.skips_theory = true;
    // Planning makes what the probes share, which the threads then only read.
    for (int i = 0; i < count; i++) study_plan(&own, &probes[i], &(Plan){0}, NULL);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(results, count);
#pragma omp parallel for num_threads(count)
    for (int i = 0; i < count; i++) results->pdata[i] = simulate(&own, &probes[i], progress_so_far(prober), NULL);
    for (int i = 0; i < count; i++) note_probe(prober, point, &probes[i], results->pdata[i]);
}

// Raises the point's nearby error, and stops early once that is over `enough`.
static bool probe_point(Prober *prober, Point *point, double enough, GError **error) {
    const double *nearby = &point->ranked.nearby;
    if (isnan(*nearby)) return true;
    const IndexedTimeline *timeline = study_timeline(&prober->study, &setup_of(point)->sampler, error);
    if (!timeline) return false;
    g_autoptr(GArray) around = probes_around(timeline, setup_of(point));
    Setup *probes = &g_array_index(around, Setup, 0);
    int left = 0, threads = prober->study.threads;
    for (size_t i = 0; i < around->len && *nearby <= enough; i++)
        if (!answer_at_once(prober, point, &probes[i])) probes[left++] = probes[i];
    for (int i = 0; i < left && *nearby <= enough; i += threads)
        simulate_probes(prober, point, probes + i, MIN(threads, left - i));
    prober->probed++;
    return progress_report(progress_so_far(prober), 0) || fail_cancelled(error);
}

// What is unknown comes last.
static int rising(double first, double second) {
    first = fmin(first, INFINITY), second = fmin(second, INFINITY);
    return (first > second) - (first < second);
}

// These take RankedPoints, or the Points that start with them.
static int worst_first(const void *a, const void *b) {
    return rising(-((const RankedPoint *)a)->error, -((const RankedPoint *)b)->error);
}

static int safest_first(const void *a, const void *b) {
    const RankedPoint *first = a, *second = b;
    return first->nearby == second->nearby ? rising(first->error, second->error)
                                           : rising(first->nearby, second->nearby);
}

static RankedPoint *safest_of_sampler(GArray *safest, const Setup *setup, bool by_jitter) {
    for (size_t i = 0; i < safest->len; i++) {
        const Setup *other = &g_array_index(safest, RankedPoint, i).result->setup;
        if (other->preset == setup->preset && other->sampler.type == setup->sampler.type &&
            (!by_jitter || other->sampler.jitter == setup->sampler.jitter))
            return &g_array_index(safest, RankedPoint, i);
    }
    return NULL;
}

static bool find_worst(Prober *prober, GArray *points, size_t most, GArray *worst, GError **error) {
    g_array_sort(points, worst_first);
    for (size_t i = 0; i < MIN(most, points->len); i++) {
        Point *point = &g_array_index(points, Point, i);
        if (!probe_point(prober, point, INFINITY, error)) return false;
        g_array_append_val(worst, point->ranked);
    }
    return true;
}

static bool find_safest(Prober *prober, GArray *points, bool by_jitter, GArray *safest, GError **error) {
    g_array_sort(points, safest_first);
    for (size_t i = 0; i < points->len && !isnan(g_array_index(points, Point, i).ranked.error); i++) {
        Point *point = &g_array_index(points, Point, i);
        RankedPoint *best = safest_of_sampler(safest, setup_of(point), by_jitter);
        if (best && safest_first(point, best) >= 0) continue;
        if (!probe_point(prober, point, best ? best->nearby : INFINITY, error)) return false;
        if (!best)
            g_array_append_val(safest, point->ranked);
        else if (safest_first(point, best) < 0)
            *best = point->ranked;
    }
    g_array_sort(safest, safest_first);
    return true;
}

bool rank_points(const Study *study, const GPtrArray *results, RankingRequest request, Progress progress,
                 Ranking *ranking, GError **error) {
    g_autoptr(GHashTable) errors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    uint64_t trials = MAX(study->trials / PROBE_TRIALS_DIVISOR, MIN(study->trials, FEWEST_PROBE_TRIALS));
    Prober prober = {
        study_aside(study, trials), request.exact, progress, 0, (double)(request.worst + results->len), errors};
    g_autoptr(GArray) points = points_of(results);
    *ranking =
        (Ranking){g_array_new(false, false, sizeof(RankedPoint)), g_array_new(false, false, sizeof(RankedPoint))};
    return find_worst(&prober, points, request.worst, ranking->worst, error) &&
           find_safest(&prober, points, request.by_jitter, ranking->safest, error);
}

void ranking_clear(Ranking *ranking) {
    g_clear_pointer(&ranking->worst, g_array_unref);
    g_clear_pointer(&ranking->safest, g_array_unref);
}

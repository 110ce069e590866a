#include "experiments/sweep/sweep.h"

#include "sim/plan.h"

// A steady loop gets through DEFAULT_WORK in a fraction of a second, and the engine or the step kernel through this.
#define ENGINE_BUDGET (DEFAULT_WORK / 12)
enum { POINTS_A_THREAD = 4 };

double axis_position(const Setup *setup, AxisKind axis) {
    const double positions[] = {(double)setup->sampler.period, setup->sampler.jitter, (double)setup->duration,
                                distribution_mean(&setup->sampler.skid)};
    return positions[axis];
}

static void add_points(Setup setup, const Axes *axes, int axis, GArray *points) {
    if (axis < 0) {
        g_array_append_val(points, setup);
        return;
    }
    const GArray *values = axes->values[axis];
    bool applies = values->len > 0 && (axis != AXIS_JITTER || setup.sampler.type->most_jitter > 0);
    if (!applies) add_points(setup, axes, axis - 1, points);
    for (size_t i = 0; applies && i < values->len; i++) {
        AxisValue value = g_array_index(values, AxisValue, i);
        if (axis == AXIS_PERIOD) setup.sampler.period = value.time;
        if (axis == AXIS_JITTER) setup.sampler.jitter = value.jitter;
        if (axis == AXIS_DURATION) setup.duration = value.time;
        if (axis == AXIS_SKID) setup.sampler.skid = value.skid;
        add_points(setup, axes, axis - 1, points);
    }
}

GArray *sweep_points(const Setup *bases, size_t count, const Axes *axes) {
    GArray *points = g_array_new(false, false, sizeof(Setup));
    for (size_t i = 0; i < count; i++) add_points(bases[i], axes, AXIS_COUNT - 1, points);
    return points;
}

double sweep_budget(const Study *study, const Setup *setups, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const IndexedTimeline *timeline = study_timeline(study, &setups[i].sampler, NULL);
        Plan plan;
        if (timeline && plan_outline(timeline, &setups[i], &plan, NULL) && !plan_needs_table(&plan))
            return ENGINE_BUDGET;
    }
    return DEFAULT_WORK;
}

static Result *run_point(const Study *study, const Setup *setup, bool exact, Progress progress, GError **error) {
    if (!exact) return simulate(study, setup, progress, error);
    bool going;
#pragma omp critical(progress)
    going = progress_report(progress, 0);
    return going || fail_cancelled(error) ? predict(study, setup, error) : NULL;
}

// Makes what the points share, which the threads then only read.
static bool prepare_point(const Study *study, const Setup *setup, bool exact, GError **error) {
    return exact ? study_timeline(study, &setup->sampler, error) != NULL : study_plan(study, setup, &(Plan){0}, error);
}

// Where there are many points, each thread takes whole ones, and so never waits for another between them.
GPtrArray *sweep(const Study *study, const GArray *points, SweepMode mode, Progress progress, GError **error) {
    size_t count = points->len > mode.shard ? (points->len - mode.shard - 1) / mode.shards + 1 : 0;
    const Setup *first = count ? &g_array_index(points, Setup, mode.shard) : NULL;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(results, (int)count);
    for (size_t i = 0; i < count; i++)
        if (!prepare_point(study, first + i * mode.shards, mode.exact, error)) return NULL;
    int threads = count >= POINTS_A_THREAD * (size_t)study->threads ? study->threads : 1;
    Study own = *study;
    own.threads /= threads;
    GError *failure = NULL;
    bool failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1)
    for (size_t i = 0; i < count; i++) {
        if (__atomic_load_n(&failed, __ATOMIC_RELAXED)) continue;
        GError *own_failure = NULL;
        Progress part = progress_part(progress, (double)i, (double)count);
        if (threads > 1) part.to = part.from;
        if ((results->pdata[i] = run_point(&own, first + i * mode.shards, mode.exact, part, &own_failure))) continue;
        if (__atomic_exchange_n(&failed, true, __ATOMIC_RELAXED))
            g_error_free(own_failure);
        else
            failure = own_failure;
    }
    if (!failure) return g_steal_pointer(&results);
    g_propagate_error(error, failure);
    return NULL;
}

bool on_one_line(const Setup *a, const Setup *b, AxisKind axis) {
    for (AxisKind other = 0; other < AXIS_COUNT; other++)
        if (other != axis && axis_position(a, other) != axis_position(b, other)) return false;
    return a->sampler.type == b->sampler.type && a->preset == b->preset;
}

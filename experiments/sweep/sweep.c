#include "experiments/sweep/sweep.h"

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

GPtrArray *sweep(const Study *study, const GArray *points, SweepMode mode, Progress progress, GError **error) {
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = mode.shard; i < points->len; i += mode.shards) {
        const Setup *setup = &g_array_index(points, Setup, i);
        Progress part = progress_part(progress, (double)i / (double)mode.shards, points->len / (double)mode.shards);
        if (!progress_report(part, 0)) {
            fail_cancelled(error);
            return NULL;
        }
        Result *result = mode.exact ? predict(study, setup, error) : simulate(study, setup, part, error);
        if (!result) return NULL;
        g_ptr_array_add(results, result);
    }
    return g_steal_pointer(&results);
}

bool on_one_line(const Setup *a, const Setup *b, AxisKind axis) {
    for (AxisKind other = 0; other < AXIS_COUNT; other++)
        if (other != axis && axis_position(a, other) != axis_position(b, other)) return false;
    return a->sampler.type == b->sampler.type && a->preset == b->preset;
}

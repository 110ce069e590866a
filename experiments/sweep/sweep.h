// How does the error change over a range of settings?
#pragma once

#include "experiments/simulate/simulate.h"

typedef enum { AXIS_PERIOD, AXIS_JITTER, AXIS_DURATION, AXIS_SKID, AXIS_COUNT } AxisKind;

typedef union {
    Time time; // a period or a duration
    double jitter;
    Distribution skid;
} AxisValue;

// An empty axis leaves each setup's own value.
typedef struct {
    GArray *values[AXIS_COUNT]; // AxisValue
} Axes;

// Where a setup lies on an axis: picoseconds, ticks or a fraction.
double axis_position(const Setup *setup, AxisKind axis);

// Every combination, as Setups, with the period changing fastest. A sampler without jitter skips that axis.
GArray *sweep_points(const Setup *bases, size_t count, const Axes *axes);

typedef struct {
    bool exact;             // theory alone
    uint64_t shard, shards; // takes the points whose index leaves `shard` when divided by `shards`
} SweepMode;

// The work that a sweep over these setups may take, where nobody has said how much.
double sweep_budget(const Study *study, const Setup *setups, size_t count);

// Returns the shard's Results. A point's result does not depend on which others are run.
GPtrArray *sweep(const Study *study, const GArray *points, SweepMode mode, Progress progress, GError **error);

// Whether two setups differ on no axis but this one.
bool on_one_line(const Setup *a, const Setup *b, AxisKind axis);

// By what factor a function's time, or the odds of its share, changed between two sets of runs.
#pragma once

#include "estimators/interval.h"
#include "estimators/variation.h"

// What one run a side cannot show, the variation between runs, is taken to stay within this factor.
#define LONE_RUN_FACTOR 2.0

// The chance of a false alarm that one interval may have, both tails together.
typedef struct ErrorRate ErrorRate;

ErrorRate *error_rate_new(double rate);
void error_rate_free(ErrorRate *rate);

// All that is known of one function.
typedef struct {
    Measure measure;
    RunSummary sides[SIDE_COUNT];
    Variation variation; // all 0 with one run a side
    ErrorRate *rate;     // borrowed
} Evidence;

typedef struct {
    double ratio;      // after over before: 0 or INFINITY where one side has no samples, and NAN where neither has
    Interval interval; // of the ratio, with the variation between runs where there are several
    bool differs;      // beyond sampling noise
    bool changed;      // beyond the variation and the threshold too
} Change;

// Whether its interval leaves out a ratio of 1, whatever the threshold.
static inline bool change_is_clear(Change change) {
    return change.interval.low > 1 || change.interval.high < 1;
}

// Whether it is clear, and its estimate lies beyond the threshold.
static inline bool change_exceeds(Change change, double threshold) {
    return change_is_clear(change) && fmax(change.ratio, 1 / change.ratio) > 1 + threshold;
}

// `threshold` is the least relative change that counts: 1 asks for a factor of 2, up or down.
Change estimate_change(const Evidence *evidence, double threshold);

// The interval of after less before, for shares. It holds 0 wherever that of `change` holds 1.
Interval share_difference_interval(const Evidence *evidence, Change change);

// The value to which the function would have to grow, for a change to be found four times in five.
double detectable_value(const Evidence *evidence, double threshold);

// The same as a ratio of times, or of odds.
double detectable_ratio(const Evidence *evidence, double threshold);

// The fewest runs a side, like these, that would find this ratio four times in five. 0 if `most` would not.
size_t runs_to_detect(const Evidence *evidence, double ratio, size_t fewest, size_t most);

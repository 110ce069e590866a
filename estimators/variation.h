// How much one function's time, or the odds of its share, varies between runs of the same program.
#pragma once

#include <stddef.h>

typedef enum { MEASURE_TIME, MEASURE_SHARE, MEASURE_COUNT } Measure;
typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } Side;

// One function in one run.
typedef struct {
    double value;    // its time, or its share
    double exposure; // independent samples for each unit of the value, so that its hits are value * exposure
    double unseen;   // what no sample could have covered, in the same unit
} Reading;

// One function in the runs of one side. "Logarithms" are those of times, or of odds.
typedef struct {
    size_t runs;
    Reading mean;        // its exposure is that of one run which would be as precise as the mean
    Reading least, most; // the extreme runs
    double squares;      // of the logarithms' distances from their mean, summed
    double noise;        // the variance that sampling alone gives one run's logarithm
    double skew;         // the mean of the logarithms, less the logarithm of the mean
} RunSummary;

RunSummary summarize_runs(Measure measure, const Reading *readings, size_t runs);

typedef struct {
    double excess;  // the variance of one run's logarithm, beyond `noise`. Steady timers can make it negative
    double noise;   // sampling's part, on the side that has less of it
    double degrees; // of freedom
} Variation;

// From this function's runs alone, of which there are at least three in all. `typical` is the usual excess, or 0.
Variation own_variation(const RunSummary sides[SIDE_COUNT], double typical);

// The same, drawn toward `typical`.
Variation moderated_variation(const RunSummary sides[SIDE_COUNT], double typical);

// What `typical` counts for, beside a function's own degrees of freedom.
double prior_degrees(double own);

// Does a profile contradict a known truth?
#pragma once

#include "estimators/interval.h"
#include "experiments/audit/truth.h"
#include "samples/profile.h"

#define EXPECT_FALSE_ALARMS 0.001
// For the truth's own error: a step's timing begins and ends within its function.
#define EXPECT_TOLERANCE 0.005
// A check that would miss an error of this size is too weak to pass a profile.
#define EXPECT_PRECISION 0.1

// The samples of one or more profiles, by the truth's functions.
typedef struct {
    Mass counted;                // what the shares are of
    Mass elsewhere;              // in none of the functions, nor idle: the runtime's start, say. No part of `counted`
    const char *chief_elsewhere; // a function with many of those; borrowed from a profile
    size_t count;
    Mass functions[];
} Matches;

// The caller frees it with g_free.
Matches *matches_new(const Truth *truth);

// The profile must have been read with whole stacks.
void matches_add(Matches *matches, const Truth *truth, const Profile *profile);

typedef struct {
    double false_alarms, tolerance, precision;
} Standard;

typedef struct {
    double share;     // NAN with no samples
    Interval allowed; // the shares that do not contradict the truth
    bool contradicts;
} ShareCheck;

typedef enum { EXPECT_CONSISTENT, EXPECT_CONTRADICTED, EXPECT_ELSEWHERE, EXPECT_TOO_SHORT } Outcome;

typedef struct {
    Outcome outcome;
    double margin; // the furthest that an allowed share lies from its truth
    size_t worst;  // the function that lies furthest out, or least far within
    ShareCheck functions[];
} Check;

// The caller frees it with g_free.
Check *check_matches(const Matches *matches, const Truth *truth, Standard standard);

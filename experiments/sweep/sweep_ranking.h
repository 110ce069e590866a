// Which points of a sweep are the worst, and which stay safe when the program's speed drifts?
#pragma once

#include "experiments/sweep/sweep.h"

// No program keeps its speed exactly, so a point is judged by all the periods within this much of its own.
#define NEARBY 0.02

typedef struct {
    Result *result;
    double error;  // see largest_error
    double nearby; // the largest error found within NEARBY of its period
} RankedPoint;

typedef struct {
    bool exact;     // theory alone
    bool by_jitter; // each jitter counts as a sampler of its own
    size_t worst;   // how many of the worst points to give
} RankingRequest;

typedef struct {
    GArray *worst;  // RankedPoint, by falling error
    GArray *safest; // for each sampler, the point with the least error nearby; the safest first
} Ranking;

// Refuses a sweep of these Setups whose probes could make it look like a hang. The study's trials were not asked for.
bool affordable_ranking(const Study *study, const GArray *points, GError **error);

// `results` are what `sweep` gave. The ranking borrows them.
bool rank_points(const Study *study, const GPtrArray *results, RankingRequest request, Progress progress,
                 Ranking *ranking, GError **error);

void ranking_clear(Ranking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

// What someone asks of advise, and the settings that it leaves open.
#pragma once

#include "experiments/advise/candidate.h"

typedef struct {
    Setup base; // where the search starts
    Goal goal;  // without shares
    bool sampler_held, period_held, duration_held;
    double cost;          // of a sample, in picoseconds
    double most_overhead; // 0 for no limit
} Request;

// The shortest period that the overhead allows and a real timer can deliver.
Time request_shortest_period(const Request *request);

// The nearest period that is allowed, and easy to write.
Time request_usable_period(const Request *request, double period);

// Changes what is not held so that a run takes about `samples` samples. `yield` is the ticks that give a sample in a
// picosecond of wall time.
Setup request_sized(const Request *request, Setup setup, double samples, double yield);

static inline double samples_of(const Setup *setup, double yield) {
    return (double)setup->duration * yield / fmax(sampler_mean_gap(&setup->sampler), (double)setup->sampler.tick);
}

// What independent samples would need. Set `goal.shares` first.
double independent_samples(const Goal *goal, size_t functions);

// Refuses a goal that takes more samples than a check could simulate.
bool check_sample_count(double independent, GError **error);

double request_overhead(const Request *request, const Setup *setup, double samples);

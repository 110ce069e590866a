// What someone asks of advise, and the settings that it leaves open.
#pragma once

#include "experiments/advise/check.h"

typedef struct {
    Setup base; // what the advice starts from
    Goal goal;  // only its precision, detect and confidence are set
    bool period_held, duration_held;
    double drift;                           // within which to look for the worst resonance
    double cost;                            // of a sample, in picoseconds
    double most_overhead;                   // 0 for no limit
    Time shortest_period;                   // that the workload can answer for
    Time longest_period, shortest_duration; // that suit the command that will record it; 0 for no limit
    double yield;                           // the ticks that give a sample, in a picosecond of wall time
    Time pass;                              // a run lasts a whole number of these; 0 for any length
} Request;

// The shortest period that the overhead allows and a real timer can deliver.
Time request_shortest_period(const Request *request);

// The nearest period that is allowed, and easy to write.
Time request_usable_period(const Request *request, double period);

double request_samples(const Request *request, const Setup *setup);

// Changes what is not held so that a run takes `samples` samples, or a few more.
Setup request_sized(const Request *request, Setup setup, double samples);

// The same, at a period nearby that keeps clear of the workload's resonances. Each `attempt` gives another.
Setup request_clear_of_locks(const Request *request, const IndexedTimeline *timeline, Setup setup, double samples,
                             int attempt);

// The nearest whole rate below that is prime, and so divides no round loop: the best that a fixed rate can do blind.
Time request_prime_rate(const Request *request, Time period);

double request_overhead(const Request *request, const Setup *setup, double samples);

// Where simprof record will make the runs, takes on its timers and keeps to its limits.
void request_fit_to_record(Request *request, bool first_held);

// How many independent samples a goal takes, and which counts they give.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// For every one of these shares to be within `precision`, in `confidence` of runs.
double samples_for_precision(const double *shares, size_t count, double precision, double confidence);

// The other way round: the share of runs, at least, in which so many samples do that.
double chance_of_precision(const double *shares, size_t count, double precision, double samples);

// For a function of this share to be hit at least once.
double samples_for_detection(double share, double confidence);

// How many equal functions are the hardest to measure all at once.
size_t hardest_function_count(double confidence);

// How many separate ways these shares can go wrong: two that add up to 1 go wrong together.
size_t free_shares(const double *shares, size_t count);

typedef struct {
    uint64_t low, high;
} CountRange;

// A binomial count is outside this with a chance of `risk` at most.
CountRange binomial_range(uint64_t samples, double share, double risk);

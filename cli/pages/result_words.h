// What the pages of simulated results share: plain words, and the choice of rows. The caller frees each.
#pragma once

#include "cli/command.h"
#include "experiments/simulate/outlook.h"

// Such as "every 1 ms of CPU time".
char *timing_words(const Sampler *sampler);

// Such as "order 2 (2 samples to a loop of 1 ms), with a beat of 2.5 s".
char *resonance_words(const Resonance *resonance, const Sampler *sampler);

// `results` holds Results. `outlooks` has one for each, or is NULL to say nothing of longer runs.
char *conclusion_words(const GPtrArray *results, const Outlook *outlooks);

// The largest of the functions that have a true share, or got a sample.
Shortlist *functions_with_shares(const Result *result, size_t most, RowOrder order);

// The same for a picture, which always has the function that it follows.
Shortlist *functions_drawn(const Result *result, size_t followed, size_t most);

// Two digits of a figure that is no more exact than that.
ShortText roughly(double number);

// As a percentage, with mere rounding error as 0%.
ShortText rmse_text(double rmse);

// Where the trials were cut to stay quick, and the output is not the table that says so.
void warn_of_fewer_trials(const Arguments *arguments, const Study *study, Report *report);

// A recording under the staggered sampler: its timers are replicates across all threads.
#pragma once

#include "experiments/analyze/analyze.h"

// Sets each share's effect, and allows for the first samples of new threads. The shares are still in the labels' order.
void measure_staggered(Analysis *analysis, const Labels *labels, Confidence confidence);

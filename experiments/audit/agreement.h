// Whether a few real runs could have come from the model that made many simulated ones.
#pragma once

#include "base/random.h"
#include "estimators/interval.h"

#include <glib.h>

// A smaller difference agrees, however sure it is: in a share, and in the count of samples, of the prediction.
#define CLOSE_SHARE 0.02
#define CLOSE_COUNT 0.03

typedef struct {
    double measured, predicted;
    Interval usual; // of the measured figure, if the model is right
    bool differs;
} Agreement;

// Each array holds a double for each run, and neither is empty. A right model differs with a chance of at most `risk`.
Agreement compare_means(const GArray *measured, const GArray *predicted, double close, double risk, Random *random);

// The same for the root of the mean square.
Agreement compare_sizes(const GArray *measured, const GArray *predicted, double close, double risk, Random *random);

// What analyze says of whether samples are missing.
#pragma once

#include "experiments/analyze/estimate.h"

// Appends sentences, each with a space after it. Returns whether they matter enough to go in the conclusion.
bool append_shortfall(GString *words, const Estimate *estimate);

// Rules out lags at which the variogram is high, many at a time and from a small sample of the run.
#pragma once

#include "estimators/variogram.h"

enum { SCREENED_LAGS = SYMBOL_ROW, LAG_GROUPS = 4 };

typedef int32_t LagCounts __attribute__((vector_size(SYMBOL_ROW)));

// It starts as {sequence}. Lane j of group g is the lag `first` + 4 j + g.
typedef struct {
    const Sequence *sequence;
    size_t first, compared; // `compared` is how many slots have been, at each lag
    LagCounts pairs[LAG_GROUPS], differing[LAG_GROUPS];
} LagScreen;

// The first lag from `lag` on whose variogram may be under `limit`; or one over `longest`. Lags never go back.
size_t next_possible_lag(LagScreen *screen, size_t lag, size_t longest, double limit);

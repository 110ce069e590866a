// The classical intervals for a share, which assume independent samples.
#pragma once

#include "estimators/interval.h"

Interval wald_from_counts(double hits, double samples, Confidence confidence);
Interval wilson_from_counts(double hits, double samples, Confidence confidence);
Interval agresti_coull_from_counts(double hits, double samples, Confidence confidence);
Interval jeffreys_from_counts(double hits, double samples, Confidence confidence);
Interval clopper_pearson_from_counts(double hits, double samples, Confidence confidence);

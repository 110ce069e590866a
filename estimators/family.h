// Judges many functions at once, so that the chance of any false alarm among them stays within one error rate.
#pragma once

#include "estimators/change.h"

// A function with this share of the samples, or more, counts in full.
#define FULL_WEIGHT_SHARE 0.01

typedef struct Family Family;

// `rate` is the chance of any false alarm, and `runs` those of each side.
Family *family_new(Measure measure, const size_t runs[SIDE_COUNT], double rate);
void family_free(Family *family);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Family, family_free)

// Each function is first added, about in order of falling `share`. That is its mean share in all runs, of both sides.
// `readings` has one for each run, those before first.
void family_add(Family *family, const Reading *readings, double share);

// After the last has been added: a function at its part of the error rate. It need not be one of them.
Evidence family_evidence(Family *family, const Reading *readings, double share);

// The same at an error rate of its own.
Evidence family_evidence_at(Family *family, const Reading *readings, ErrorRate *rate);

// Real profiles as JSON and CSV.
#pragma once

#include "cli/output/report.h"
#include "experiments/analyze/estimate.h"

// A profile's file, size, rate and verdict on lockstep.
void put_run(json_object *object, const Analysis *analysis);

void put_estimate(Report *report, const Estimate *estimate);

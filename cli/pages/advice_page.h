// Advice as a document and a page.
#pragma once

#include "cli/output/report.h"
#include "experiments/advise/advise.h"

// `workload` is NULL where the advice is for any program. `cost_assumed` says that the request's cost is a guess.
void write_advice(Report *report, const Request *request, const Advice *advice, const Workload *workload,
                  bool cost_assumed);

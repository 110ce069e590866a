// A made-up workload, for a question that has no real one to ask about.
#pragma once

#include "workloads/workload.h"

// A finished loop of `length` picoseconds, whose functions f1, f2... have these shares.
Workload *loop_of_shares(const double *shares, size_t count, double length, GError **error);

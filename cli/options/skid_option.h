// --skid, which may be in time, cycles or instructions.
#pragma once

#include "workloads/workload.h"

typedef struct {
    Distribution instructions; // these move the blame, so the workload is loaded with them
    Distribution delay;        // in time or cycles
    bool in_loop_units;        // instructions or cycles
} Skid;

bool parse_skid(const char *text, Skid *skid, GError **error);

// The delay as a time. Refuses units that the workload does not have.
bool skid_time(const Skid *skid, const Workload *workload, Distribution *time, GError **error);

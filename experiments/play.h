// What were the true shares of a run on this CPU, which an outside profiler may have watched?
#pragma once

#include "experiments/simulate/study.h"
#include "hardware/player.h"

typedef struct {
    double *shares, *planned; // by function: as the steps really ran, and as the workload has them
    Time waited;              // see ThreadConditions
} PlayedRun;

void played_run_clear(PlayedRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlayedRun, played_run_clear)

// Plays the program of a simulation's first trial. With threads, the setup has the CPUs that there really are.
bool play(Player *player, const Study *study, const Setup *setup, Progress progress, PlayedRun *run, GError **error);

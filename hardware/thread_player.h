// Plays a workload's threads as real ones. A step ends when its thread has had a CPU for long enough.
#pragma once

#include "hardware/player.h"

// Whoever samples a run. Any function may be NULL.
typedef struct {
    void (*thread_begins)(void *context, uint32_t thread); // called by that thread, before its first step
    void (*thread_ends)(void *context, uint32_t thread);
    void (*run_begins)(void *context); // called by the thread that started the run, at time 0
    void (*poll)(void *context);       // by the same, every few tens of milliseconds
    void *context;
} ThreadHooks;

// What the system did to a run.
typedef struct {
    Time waited;           // for a CPU while there were too few, by all threads together
    Distribution handover; // from the start of a parallel step to its first thread's, and from its end to what follows
} ThreadConditions;

// The setup's CPUs, or as many as this process may use if that is fewer.
uint32_t playable_cpus(const Setup *setup, const Workload *workload);

// Plays the program that a simulation's trial of this number would, and leaves the outcome in the player.
bool player_play_threads(Player *player, const Setup *setup, uint64_t trial, ThreadHooks hooks, Progress progress,
                         ThreadConditions *conditions, GError **error);

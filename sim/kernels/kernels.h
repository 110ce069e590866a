// Fast ways to run a trial whose samples are read when due (see setup_reads_when_due). They take the engine's own
// draws, so they find its hits. Several timers are counted one after another, so their tally keeps no order.
#pragma once

#include "sim/engine/engine.h"
#include "sim/kernels/phase_reading.h"

// A trial's window, in ticks.
typedef struct {
    const PhaseTable *table;
    Time start;         // where a sample due at 0 reads the phase table
    Time length;        // samples due before this count
    SplitCount *counts; // by phase table label; all 0 between uses
} PhaseWindow;

// For a cadence without draws. Exact.
typedef struct FixedKernel FixedKernel;
FixedKernel *fixed_kernel_new(void);
void fixed_kernel_free(FixedKernel *kernel);
bool fixed_kernel_run(FixedKernel *kernel, Trial *trial, const PhaseWindow *window);

// Whether Euclid's algorithm counts so many slots sooner than they could be visited.
bool fixed_kernel_counts(size_t arcs, double slots);

// For a cadence with draws. It places a sample to a few parts in 2^32 of the cycle.
typedef struct VectorKernel VectorKernel;
VectorKernel *vector_kernel_new(double slots);
void vector_kernel_free(VectorKernel *kernel);
bool vector_kernel_run(VectorKernel *kernel, Trial *trial, const PhaseWindow *window);

// Up to here, comparing each sample with every arc's end is quicker than looking it up.
enum { MOST_COMPARED_ARCS = 25 };

// For steps with no timeline, under timers whose gaps follow the cadence. Exact. It also finds the truth.
typedef struct StepKernel StepKernel;
bool step_kernel_can_run(const IndexedTimeline *timeline, const Setup *setup);
StepKernel *step_kernel_new(const IndexedTimeline *timeline);
void step_kernel_free(StepKernel *kernel);
bool step_kernel_run(StepKernel *kernel, Trial *trial);

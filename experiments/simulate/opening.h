// How the first run starts, for pictures: when one function runs and where the samples fall, along time and round the
// program's loop.
#pragma once

#include "experiments/simulate/simulate.h"

enum { STRIP_CELLS = 720, MOST_STRIPS = 8, OPENING_SAMPLES = 240 };

// A stretch of time in equal cells. Each has the share of its time that is the function's, and that is other work.
typedef struct {
    float own[STRIP_CELLS], others[STRIP_CELLS];
} Strip;

typedef struct {
    Time time;
    Time timer; // its own timer's period, where the sampler has several; else 0
    uint32_t thread;
    bool hit; // it is credited to the function
} OpeningSample;

typedef struct {
    Time span; // of the strips
    Time loop; // of the face; a mean pass where the program has no steady loop
    bool has_loop;
    bool dense;     // the function switches too often to follow, and the strip holds its mean
    Strip face;     // all threads, folded onto the loop; even where there is none
    size_t threads; // that have a strip: all, or the first to get a sample, and then the first to run
    uint32_t thread_of[MOST_STRIPS];
    Strip strips[MOST_STRIPS];
    GArray *samples; // OpeningSample: all those within the span, and at least OPENING_SAMPLES where the run has them
} Opening;

Opening *opening_of_run(const Study *study, const Result *result, size_t function, Progress progress, GError **error);
void opening_free(Opening *opening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opening, opening_free)

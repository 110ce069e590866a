// What befell samples on account of threads.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t ended;       // threads that did so in the window
    uint64_t merged;      // expiries of a shared timer that met another at a tick, with several threads running
    uint64_t raced;       // signals of a shared timer that several CPUs could have taken
    uint64_t passed_over; // threads that a round did not reach
    uint64_t gone;        // threads that ended before their turn in a round
} ThreadCounts;

// What a real machine does to a sampler and to the program that it samples. The zeroed struct does nothing.
#pragma once

#include "base/distribution.h"

// At HZ=250, the commonest setting. Threads that share a CPU take turns of this length.
#define KERNEL_TICK (4 * MILLISECOND)
// The kernel stretches any shorter period of a clock event, and says nothing.
#define SHORTEST_TIMER (10 * MICROSECOND)
// A re-armed sampler takes overdue samples back to back, but gives up those older than this.
#define LONGEST_BACKLOG (500 * MICROSECOND)
// Going to sleep and waking take about this long, so a shorter wait is spent on the CPU.
#define SHORTEST_SLEEP (20 * MICROSECOND)
// From a signal that ends a wait until a timer's callback runs: the 5th and 95th percentiles, measured in node 20.
#define QUICKEST_RESUMING (13 * MICROSECOND)
#define SLOWEST_RESUMING (59 * MICROSECOND)
// An interruption this long is an absence: in a played run, the time counts toward no function. A shorter one, such as
// a sample's, counts toward the step whose time it takes, unless work sets the pace.
#define SHORTEST_ABSENCE (100 * MICROSECOND)

enum { MOST_INTERRUPTION_KINDS = 16 };

// Each kind comes at random, on average once in `every` of the time that the program runs.
typedef struct {
    size_t count;
    struct InterruptionKind {
        Time every;
        Distribution length;
    } kinds[MOST_INTERRUPTION_KINDS];
} Interruptions;

typedef struct {
    char about[160];           // where it was measured
    Distribution cost;         // of a sample, unless --cost is given
    Distribution lateness;     // from a sample's due time until the program is stopped
    Distribution rearm;        // the further cost of a sample whose sampler must set its timer anew
    Distribution sleep_cost;   // how long a CPU timer runs on in each blocked step; one draw serves a whole run
    Time shortest_period;      // that a timer delivers
    Distribution handover;     // to a parallel step's threads, and back; each played run measures its own
    Interruptions preemptions; // the program and its timer both stop
    Interruptions stalls;      // the program stops and its timer runs on: interrupts, and a hypervisor's other work
} Machine;

// Of those that last `shortest` or more on average: how many come in a picosecond, and the time that they take in one.
double interruptions_rate(const Interruptions *interruptions, Time shortest);
double interruptions_load(const Interruptions *interruptions, Time shortest);

// The share of all time that goes to absences.
double machine_absent_share(const Machine *machine);

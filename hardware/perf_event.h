// A sampling event on this thread, through perf_event_open and its ring buffer.
#pragma once

#include "base/choice.h"
#include "base/units.h"
#include "samples/timing.h"

typedef struct {
    const char *name;
    bool is_clock; // it counts nanoseconds on the CPU
    uint32_t type;
    uint64_t config;
} EventType;

extern const EventType EVENT_TYPES[]; // the first is the default
extern const Choices EVENT_CHOICES;

typedef struct {
    const EventType *type;
    bool precise;
    bool whole_cpu; // it samples all that runs on `cpu`, and not this thread
    int cpu;
} EventSpec;

typedef enum { RECORD_SAMPLE, RECORD_LEFT_CPU, RECORD_BACK_ON_CPU, RECORD_LOST, RECORD_THROTTLED } RecordKind;

typedef struct {
    RecordKind kind;
    uint64_t nanoseconds; // on CLOCK_MONOTONIC
    uint64_t value;       // a sample's instruction address, or how many records were lost
    size_t timer;         // a sample's, in the order of opening
} Record;

typedef struct {
    int descriptors[MOST_STAGGERED_TIMERS]; // all write to the first one's ring
    uint64_t periods[MOST_STAGGERED_TIMERS];
    size_t timers;
    struct perf_event_mmap_page *ring;
    size_t mapped_bytes;
    // The kernel tells of lost records only ahead of a later one, so this is all that shows a loss at the end.
    bool was_full;
} PerfEvent;

// It starts disabled, and sees user code only. A refusal names its cause and the cure.
PerfEvent *perf_event_new(EventSpec spec, uint64_t period, GError **error);
void perf_event_free(PerfEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfEvent, perf_event_free)

// Whether this user may sample the kernel's code too.
bool perf_event_may_sample_kernel(void);

// Another timer with a period of its own, whose samples join the same ring.
bool perf_event_add_timer(PerfEvent *event, EventSpec spec, uint64_t period, GError **error);
// The descriptor of a disabled event with no ring, to signal its overflows; or -1 and errno.
int perf_event_open_bare(EventSpec spec, uint64_t period);

// These are false and set errno where the kernel refuses. A new period starts at the call, and then repeats.
bool perf_event_enable(PerfEvent *event, size_t timer, bool enabled);
bool perf_event_rearm(PerfEvent *event, uint64_t period);
bool perf_event_count(PerfEvent *event, uint64_t *count);

// Takes the next record off the ring, if there is one.
bool perf_event_next(PerfEvent *event, Record *record);

// A 64-bit word that changes when a record arrives, and its value while there is none to take.
const void *perf_event_head(const PerfEvent *event);
uint64_t perf_event_tail(const PerfEvent *event);

// The soonest of a fixed set of events, as a tournament tree (Knuth, "Sorting and Searching", 5.4.1). Moving one takes
// log2(n) steps with no branch. Where two fall together, the lower number goes first.
#pragma once

#include "base/units.h"

typedef struct {
    Time time;
    size_t number;
} QueuedEvent;

typedef struct {
    size_t leaves;      // a power of two
    QueuedEvent *nodes; // node i holds the sooner of 2i and 2i + 1
} EventQueue;

static inline EventQueue event_queue_new(size_t events) {
    size_t leaves = (size_t)1 << g_bit_storage(events - 1);
    return (EventQueue){leaves, g_new(QueuedEvent, 2 * leaves)};
}

static inline void event_queue_empty(EventQueue *queue) {
    for (size_t node = 0; node < 2 * queue->leaves; node++) queue->nodes[node] = (QueuedEvent){NEVER, 0};
}

// NEVER takes it off the queue.
static inline void event_queue_set(EventQueue *queue, size_t number, Time time) {
    QueuedEvent *nodes = queue->nodes;
    size_t node = queue->leaves + number;
    for (; node > 1; node /= 2) {
        nodes[node] = (QueuedEvent){time, number};
        QueuedEvent rival = nodes[node ^ 1];
        // A mask, since compilers turn a conditional into a branch that cannot be predicted.
        size_t loses = -(size_t)(rival.time - (Time)(node & 1) < time);
        number ^= (number ^ rival.number) & loses;
        time = MIN(time, rival.time);
    }
    nodes[1] = (QueuedEvent){time, number};
}

static inline QueuedEvent event_queue_first(const EventQueue *queue) {
    return queue->nodes[1];
}

#include "sim/dial.h"

// Cells are doubled while any are mixed and they fit the fastest cache, then while many are and they fit the next.
#define MANY_MIXED 0.01
enum { FEWEST_CELL_BITS = 8, FASTEST_CELL_BITS = 12, CACHED_CELL_BITS = 15, MOST_SPARE_CELL_BITS = 22 };

static void cut_arcs(Dial *dial, const Course *course) {
    dial->ends = g_new(Time, course->ticks.count);
    dial->arcs = g_new0(Arc, course->ticks.count + 1);
    for (size_t i = 0; i < course->ticks.count; i++) {
        if (course->ticks.ends[i] == guide_begin(&course->ticks, i)) continue;
        Label label = MIN(course->sample_label[course->activities[i]], dial->dropped);
        if (dial->count == 0 || dial->arcs[dial->count - 1].label != label) dial->arcs[dial->count++].label = label;
        dial->ends[dial->count - 1] = course->ticks.ends[i];
    }
    dial->guide = guide_new(dial->ends, dial->count);
}

static void find_last_phases(Dial *dial) {
    // One more, which a search may look at but never passes.
    dial->arcs[dial->count].last_phase = INT32_MAX;
    for (size_t arc = 0; arc < dial->count; arc++) {
        int64_t end = (int64_t)(((Wide)dial->ends[arc] << 32) / (Wide)guide_length(&dial->guide));
        dial->arcs[arc].last_phase = (int32_t)(MAX(end, 1) - 1 + INT32_MIN);
    }
}

// Whether the end of `arc` is the only one in or near the cell, and the labels go up by one there.
static bool carries_once(const Dial *dial, size_t arc, int64_t first, int64_t last) {
    int64_t start = arc ? (int64_t)dial->arcs[arc - 1].last_phase + 1 : INT32_MIN;
    return dial->arcs[arc + 1].label == dial->arcs[arc].label + 1 && start + DIAL_CLEARANCE <= first &&
           last + DIAL_CLEARANCE <= dial->arcs[arc + 1].last_phase;
}

static void fill_cells(Dial *dial, int bits) {
    int shift = dial->shift = 32 - bits;
    uint32_t *cells = dial->cells = g_renew(uint32_t, dial->cells, (size_t)1 << bits);
    size_t arc = 0, mixed = 0;
    for (int64_t first = INT32_MIN, width = (int64_t)1 << shift; first <= INT32_MAX; first += width) {
        while (dial->arcs[arc].last_phase < first) arc++;
        int64_t last = first + width - 1, past_end = MAX(last - dial->arcs[arc].last_phase, 0);
        bool is_mixed = past_end > 0 && !carries_once(dial, arc, first, last);
        uint32_t sum =
            is_mixed ? (dial->dropped + 1 + arc) << shift : (dial->arcs[arc].label << shift) + (uint32_t)past_end;
        cells[(uint32_t)first >> shift] = sum - (uint32_t)first;
        mixed += is_mixed;
    }
    dial->mixed_share = ldexp((double)mixed, -bits);
}

static void choose_cells(Dial *dial) {
    int for_readings = (int)g_bit_storage(dial->dropped + dial->count);
    int for_arcs = CLAMP((int)g_bit_storage(4 * dial->count), FEWEST_CELL_BITS, MOST_SPARE_CELL_BITS);
    for (int bits = MAX(for_readings, for_arcs);; bits++) {
        fill_cells(dial, bits);
        int most_bits = dial->mixed_share > MANY_MIXED ? CACHED_CELL_BITS : FASTEST_CELL_BITS;
        if (dial->mixed_share == 0 || bits >= most_bits) return;
    }
}

Dial *dial_new(const Course *course) {
    Dial *dial = g_new0(Dial, 1);
    dial->dropped = course->labels->count;
    cut_arcs(dial, course);
    find_last_phases(dial);
    choose_cells(dial);
    return dial;
}

void dial_free(Dial *dial) {
    if (!dial) return;
    guide_clear(&dial->guide);
    g_free(dial->ends);
    g_free(dial->arcs);
    g_free(dial->cells);
    g_free(dial);
}

#include "sim/kernels/phase_table.h"

// Cells are doubled while any are mixed and they fit the fastest cache, then while many are and they fit the next.
#define MANY_MIXED 0.01
enum { FEWEST_CELL_BITS = 8, FASTEST_CELL_BITS = 12, CACHED_CELL_BITS = 15, MOST_SPARE_CELL_BITS = 22 };

static void cut_arcs(PhaseTable *table, const IndexedTimeline *timeline) {
    table->ends = g_new(Time, timeline->ticks.count);
    table->arcs = g_new0(Arc, timeline->ticks.count + 1);
    for (size_t i = 0; i < timeline->ticks.count; i++) {
        if (timeline->ticks.ends[i] == guide_begin(&timeline->ticks, i)) continue;
        Label label = MIN(timeline->sample_label[timeline->activities[i]], table->dropped);
        if (table->count == 0 || table->arcs[table->count - 1].label != label)
            table->arcs[table->count++].label = label;
        table->ends[table->count - 1] = timeline->ticks.ends[i];
    }
    table->guide = guide_new(table->ends, table->count);
}

static void find_last_phases(PhaseTable *table) {
    // One more, which a search may look at but never passes.
    table->arcs[table->count].last_phase = INT32_MAX;
    for (size_t arc = 0; arc < table->count; arc++) {
        int64_t end = (int64_t)(((Wide)table->ends[arc] << 32) / (Wide)guide_length(&table->guide));
        table->arcs[arc].last_phase = (int32_t)(MAX(end, 1) - 1 + INT32_MIN);
    }
}

// Whether the end of `arc` is the only one in or near the cell, and the labels go up by one there.
static bool carries_once(const PhaseTable *table, size_t arc, int64_t first, int64_t last) {
    int64_t start = arc ? (int64_t)table->arcs[arc - 1].last_phase + 1 : INT32_MIN;
    return table->arcs[arc + 1].label == table->arcs[arc].label + 1 && start + PHASE_TABLE_CLEARANCE <= first &&
           last + PHASE_TABLE_CLEARANCE <= table->arcs[arc + 1].last_phase;
}

static void fill_cells(PhaseTable *table, int bits) {
    int shift = table->shift = 32 - bits;
    uint32_t *cells = table->cells = g_renew(uint32_t, table->cells, (size_t)1 << bits);
    size_t arc = 0, mixed = 0;
    for (int64_t first = INT32_MIN, width = (int64_t)1 << shift; first <= INT32_MAX; first += width) {
        while (table->arcs[arc].last_phase < first) arc++;
        int64_t last = first + width - 1, past_end = MAX(last - table->arcs[arc].last_phase, 0);
        bool is_mixed = past_end > 0 && !carries_once(table, arc, first, last);
        uint32_t sum =
            is_mixed ? (table->dropped + 1 + arc) << shift : (table->arcs[arc].label << shift) + (uint32_t)past_end;
        cells[(uint32_t)first >> shift] = sum - (uint32_t)first;
        mixed += is_mixed;
    }
    table->mixed_share = ldexp((double)mixed, -bits);
}

static void choose_cells(PhaseTable *table) {
    int for_readings = (int)g_bit_storage(table->dropped + table->count);
    int for_arcs = CLAMP((int)g_bit_storage(4 * table->count), FEWEST_CELL_BITS, MOST_SPARE_CELL_BITS);
    for (int bits = MAX(for_readings, for_arcs);; bits++) {
        fill_cells(table, bits);
        int most_bits = table->mixed_share > MANY_MIXED ? CACHED_CELL_BITS : FASTEST_CELL_BITS;
        if (table->mixed_share == 0 || bits >= most_bits) return;
    }
}

static PhaseTable *label_by_arc(const PhaseTable *table) {
    PhaseTable *own = g_new0(PhaseTable, 1);
    own->dropped = own->count = table->count;
    own->arcs = g_memdup2(table->arcs, (table->count + 1) * sizeof(Arc));
    for (size_t arc = 0; arc < table->count; arc++) own->arcs[arc].label = arc;
    choose_cells(own);
    if (own->mixed_share < table->mixed_share / 2 || own->shift > table->shift) return own;
    phase_table_free(own);
    return NULL;
}

PhaseTable *phase_table_new(const IndexedTimeline *timeline) {
    PhaseTable *table = g_new0(PhaseTable, 1);
    table->dropped = timeline->labels->count;
    cut_arcs(table, timeline);
    find_last_phases(table);
    choose_cells(table);
    if (table->mixed_share > 0 && table->count <= 1 << FASTEST_CELL_BITS) table->by_arc = label_by_arc(table);
    return table;
}

void phase_table_free(PhaseTable *table) {
    if (!table) return;
    guide_clear(&table->guide);
    g_free(table->ends);
    g_free(table->arcs);
    g_free(table->cells);
    phase_table_free(table->by_arc);
    g_free(table);
}

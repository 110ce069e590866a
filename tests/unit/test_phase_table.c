// The kernels' tables against plain searching and counting, at the places where a table could be wrong.
#include "sim/kernels/phase_reading.h"
#include "sim/kernels/sorted_phases.h"
#include "tests/unit/workloads.h"

enum { AROUND = 4 };

// Each arc's end and the edges of its cell, with their neighbours.
static GArray *awkward_phases(const PhaseTable *table) {
    GArray *phases = g_array_new(false, false, sizeof(int32_t));
    uint32_t within_cell = ((uint32_t)1 << table->shift) - 1;
    for (size_t arc = 0; arc < table->count; arc++) {
        uint32_t end = table->arcs[arc].last_phase, places[] = {end, end & ~within_cell, end | within_cell};
        for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
            for (int offset = -AROUND; offset <= AROUND; offset++)
                g_array_append_vals(phases, &(uint32_t){places[i] + offset}, 1);
    }
    return phases;
}

static size_t arc_holding(const PhaseTable *table, int32_t phase) {
    size_t low = 0;
    for (size_t high = table->count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (phase > table->arcs[middle].last_phase)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void check_table(const PhaseTable *table) {
    g_autoptr(GArray) awkward = awkward_phases(table);
    const int32_t *phases = &g_array_index(awkward, int32_t, 0);
    size_t count = awkward->len;
    g_autofree Label *labels = g_new(Label, count);
    g_autofree uint32_t *doubtful = g_new(uint32_t, count + PHASE_TABLE_LISTED_AT_ONCE);
    g_autofree SplitCount *counts = g_new0(SplitCount, table->dropped + 1);
    size_t doubts = phase_table_read(table, phases, count, labels, doubtful), next_doubt = 0;
    phase_table_count_phases(table, phases, count, 1, counts);
    for (size_t i = 0; i < count; i++) {
        size_t arc = arc_holding(table, phases[i]);
        assert_int_equal(labels[i], table->arcs[arc].label);
        counts[labels[i]].halves[0]--;
        bool doubted = next_doubt < doubts && doubtful[next_doubt] == i;
        next_doubt += doubted;
        if (doubted) continue;
        assert_int_equal(arc_holding(table, (int32_t)((uint32_t)phases[i] - PHASE_TABLE_CLEARANCE)), arc);
        assert_int_equal(arc_holding(table, (int32_t)((uint32_t)phases[i] + PHASE_TABLE_CLEARANCE)), arc);
    }
    assert_true(doubts < count);
    for (Label label = 0; label <= table->dropped; label++)
        assert_int_equal((uint32_t)(counts[label].halves[0] + counts[label].halves[1]), 0);
}

static PhaseTable *phase_table_of(const Workload *workload, bool drop_idle) {
    g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, (Metric){.drop_idle = drop_idle}, false, NULL);
    return phase_table_new(timeline);
}

static void cells_read_as_a_search_does(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < 64; seed++) {
        g_autoptr(Workload) workload = seed < 16 ? made_up_long_loop(seed, 1000) : made_up_workload(seed, 1000);
        PhaseTable *table = phase_table_of(workload, seed % 2);
        check_table(table);
        phase_table_free(table);
    }
}

// Halves and quarters end just where cells do, and a picosecond in a second is less than a phase.
static void arcs_may_end_on_a_cells_edge_or_hold_no_phase(void **state G_GNUC_UNUSED) {
    for (int gap = 1; gap < 1000; gap += 50) {
        g_autofree char *text =
            g_strdup_printf("steps: [{name: a, time: %dps}, {name: b, time: %" G_GINT64_FORMAT
                            "ps}, {name: c, time: 1ms}, {name: d, time: 249ms},"
                            " {name: e, time: %dps}, {name: f, time: 1ms}, {name: g, time: %" G_GINT64_FORMAT "ps}]",
                            gap, SECOND / 4 - gap, gap, 499 * MILLISECOND - gap);
        g_autoptr(Workload) workload = workload_of(text);
        PhaseTable *table = phase_table_of(workload, false);
        check_table(table);
        phase_table_free(table);
    }
}

static void sorted_phases_count_as_visiting_does(void **state G_GNUC_UNUSED) {
    g_autoptr(Workload) workload =
        workload_of("steps: [{name: a, time: 1ps}, {name: b, time: 7ps}, {name: c, time: 13ps}, {name: a, time: 3ps}]");
    PhaseTable *table = phase_table_of(workload, false);
    Time circle = guide_length(&table->guide);
    for (Time step = 0; step < circle; step++)
        for (Time marks = 2; marks < 3 * circle; marks++) {
            SortedPhases *sorted = sorted_phases_new(circle, step, marks);
            for (Time position = 0; position < circle; position++) {
                SplitCount searched[3] = {0}, visited[3] = {0};
                sorted_phases_tally(sorted, table, position, searched);
                for (Time i = 0; i < marks; i++) visited[phase_table_label_at(table, position + i * step)].halves[0]++;
                assert_memory_equal(searched, visited, sizeof searched);
            }
            sorted_phases_free(sorted);
        }
    phase_table_free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cells_read_as_a_search_does),
                                       cmocka_unit_test(arcs_may_end_on_a_cells_edge_or_hold_no_phase),
                                       cmocka_unit_test(sorted_phases_count_as_visiting_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

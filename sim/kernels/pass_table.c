#include "sim/kernels/pass_table.h"

static bool is_optional(const Step *step) {
    return step->chance < 1 || step->every > 1;
}

static double entries_in(const Step *step, double visits) {
    if (step->every > 1 && visits > 1) return INFINITY;
    double runs = visits * (double)step->repeat, count = is_optional(step) ? visits : 0;
    if (!step->steps) return count + runs / step_runs_joined(step);
    for (size_t i = 0; i < step->steps->len; i++) count += entries_in(step_in(step, i), runs);
    return count;
}

double pass_table_size(const Workload *workload) {
    return entries_in(workload_pass(workload), 1) + (workload->period > 0);
}

static void add_visit(PassTable *table, PassEntry visit) {
    const Step *step = visit.step;
    if (is_optional(step)) {
        visit.decides = true;
        g_array_append_val(table->entries, visit);
        visit.depth++;
        table->depth = MAX(table->depth, visit.depth);
    }
    uint32_t runs = step->steps || distribution_is_random(&step->time) ? step->repeat : 1;
    for (uint32_t left = runs; left-- > 0;) {
        PassEntry run = {step, visit.per_pass * runs, visit.offset * runs + left, false, visit.depth};
        if (!step->steps) {
            g_array_append_val(table->entries, run);
            g_array_append_val(table->activities, step->activity);
        }
        for (size_t i = 0; step->steps && i < step->steps->len; i++) {
            run.step = step_in(step, i);
            add_visit(table, run);
        }
    }
}

PassTable pass_table_new(const Workload *workload) {
    PassTable table = {g_array_new(false, false, sizeof(PassEntry)), g_array_new(false, false, sizeof(uint32_t)), 0};
    add_visit(&table, (PassEntry){.step = workload_pass(workload), .per_pass = 1});
    if (workload->period) g_array_append_val(table.activities, workload->idle);
    return table;
}

void pass_table_clear(PassTable *table) {
    g_array_unref(table->entries);
    g_array_unref(table->activities);
}

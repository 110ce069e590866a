#include "cli/pages/compare_document.h"

#include "cli/output/lazy_rows.h"
#include "cli/pages/analyze_document.h"
#include "cli/pages/compare_words.h"

const char *const MEASURE_NAMES[MEASURE_COUNT] = {[MEASURE_TIME] = "time", [MEASURE_SHARE] = "share"};
static const char *const SIDE_NAMES[] = {[SIDE_BEFORE] = "before", [SIDE_AFTER] = "after"};

// Copies of a comparison's differences, since the document outlives it.
typedef struct {
    GStringChunk *names;
    struct ComparedRow {
        const char *name, *verdict;
        Difference difference;
    } rows[];
} ComparedRows;

static ComparedRows *compared_rows_new(const Comparison *comparison) {
    ComparedRows *all = g_malloc(sizeof(ComparedRows) + comparison->differences->len * sizeof(struct ComparedRow));
    all->names = g_string_chunk_new(1 << 16);
    for (size_t i = 0; i < comparison->differences->len; i++) {
        const Difference *difference = difference_at(comparison, i);
        all->rows[i] = (struct ComparedRow){g_string_chunk_insert(all->names, difference->function->name),
                                            verdict_text(comparison, difference), *difference};
        all->rows[i].difference.function = NULL;
    }
    return all;
}

static void compared_rows_free(void *all) {
    g_string_chunk_free(((ComparedRows *)all)->names);
    g_free(all);
}

static void put_ratio(json_object *row, const Difference *difference, const char *verdict) {
    put_number(row, "before_s", difference->times_s[SIDE_BEFORE]);
    put_number(row, "after_s", difference->times_s[SIDE_AFTER]);
    put_number(row, "ratio", difference->change.ratio);
    put_number(row, "ratio_low", difference->change.interval.low);
    put_number(row, "ratio_high", difference->change.interval.high);
    put_flag(row, "differs", difference->change.differs);
    put_text(row, "verdict", verdict);
}

static void describe_function(json_object *row, const void *all, size_t index) {
    const struct ComparedRow *compared = &((const ComparedRows *)all)->rows[index];
    const Difference *difference = &compared->difference;
    put_text(row, "name", compared->name);
    for (Side side = 0; side < SIDE_COUNT; side++) put_number(row, SIDE_NAMES[side], difference->shares[side]);
    put_number(row, "change", difference->shares[SIDE_AFTER] - difference->shares[SIDE_BEFORE]);
    put_number(row, "low", difference->share_change.low);
    put_number(row, "high", difference->share_change.high);
    put_flag(row, "changed", difference->change.changed);
    put_number(row, "detectable", difference->detectable_share);
    put_ratio(row, difference, compared->verdict);
}

static void put_total(json_object *document, const Comparison *comparison) {
    if (comparison->measure == MEASURE_SHARE) {
        put_text(document, "total", NULL);
        return;
    }
    json_object *total = put_object(document, "total");
    put_ratio(total, &comparison->total, verdict_text(comparison, &comparison->total));
    put_flag(total, "changed", comparison->total.change.changed);
    put_flag(total, "scales_together", comparison->scaled_together);
}

static void put_gate(json_object *document, const Gate *gate) {
    static const char *const VERDICTS[] = {
        [GATE_PASSED] = "passed", [GATE_FAILED] = "failed", [GATE_TOO_WEAK] = "too weak"};
    json_object *object = put_object(document, "gate");
    put_text(object, "verdict", gate->rule == GATE_OFF ? NULL : VERDICTS[gate->verdict]);
    put_text(object, "largest", gate->largest->function->name);
    put_number(object, "detectable_ratio", gate->detectable_ratio);
    if (gate->runs_needed > 0)
        put_count(object, "runs_needed", gate->runs_needed);
    else
        put_number(object, "runs_needed", NAN);
}

void put_comparison(Report *report, const Comparison *comparison, const Gate *gate) {
    json_object *document = report->document;
    const ComparedRun *run = comparison->runs->runs;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        json_object *files = put_array(document, SIDE_NAMES[side]);
        for (size_t i = 0; i < comparison->runs->counts[side]; i++) put_run(append_object(files), run++->analysis);
    }
    double detectable = 0;
    for (size_t i = 0; i < comparison->differences->len; i++)
        detectable = fmax(detectable, difference_at(comparison, i)->detectable_share);
    put_text(document, "by", MEASURE_NAMES[comparison->measure]);
    put_text(document, "covers", is_one_run_a_side(comparison->runs) ? "sampling" : "runs");
    put_flag(document, "changed", comparison->changed > 0 || comparison->total.change.changed);
    put_number(document, "detectable", detectable);
    put_total(document, comparison);
    put_gate(document, gate);
    if (report->format != FORMAT_TABLE)
        put_lazy_rows(document, "functions",
                      (LazyRows){comparison->differences->len, describe_function, compared_rows_new(comparison),
                                 compared_rows_free});
    report->csv_rows = "functions";
}

#include "cli/pages/analyze_document.h"

#include "base/arithmetic.h"
#include "cli/output/lazy_rows.h"
#include "cli/pages/analyze_page.h"

void put_run(json_object *object, const Analysis *analysis) {
    const Profile *profile = analysis->profile;
    put_text(object, "file", profile->name);
    put_text(object, "event", profile->event);
    put_count(object, "samples", (uint64_t)profile->total.samples);
    put_number(object, "effective_samples", analysis->effective_samples);
    put_number(object, "duration_s", analysis->duration_s);
    put_number(object, "rate_hz", profile->total.samples / analysis->duration_s);
    put_number(object, "period_s", analysis->timing.period_ns > 0 ? analysis->timing.period_ns / 1e9 : NAN);
    put_text(object, "timing", timing_name(&analysis->timing));
    put_text(object, "lockstep", analysis->suspected ? "suspected" : analysis->has_order ? "none" : "unknown");
    put_number(object, "cpu_time_s", profile->cpu_time_ns > 0 ? profile->cpu_time_ns / 1e9 : NAN);
    put_number(object, "unseen", analysis->shortfall.unseen);
    put_text(object, "profiler", profile->profiler);
    put_text(object, "known_bias", known_bias(analysis));
}

// With several runs, the keys of the first are replaced by those of all.
static void put_findings(json_object *document, const Estimate *estimate) {
    const Analysis *first = estimate->runs->pdata[0], *suspect = estimate->widened ? estimate->suspect : NULL;
    g_autofree char *evidence = suspect ? evidence_words(suspect) : NULL;
    put_run(document, first);
    put_count(document, "samples", (uint64_t)estimate->samples);
    put_number(document, "effective_samples", estimate->effective_samples);
    put_number(document, "duration_s", estimate->duration_s);
    put_number(document, "rate_hz", estimate->samples / estimate->duration_s);
    put_text(document, "lockstep", suspect ? "suspected" : first->has_order ? "none" : "unknown");
    put_number(document, "unseen", estimate->unseen);
    put_number(document, "unlisted_high", estimate->unlisted_high);
    put_text(document, "evidence", evidence);
    put_number(document, "second_rate_hz",
               first->timing.period_ns > 0 ? GOLDEN_FRACTION * 1e9 / first->timing.period_ns : NAN);
    put_number(document, "samples_needed", ceil(estimate->growth * estimate->samples));
    put_number(document, "duration_needed_s", estimate->growth * estimate->duration_s);
    double cpu_time_ns = 0;
    for (size_t i = 0; i < estimate->runs->len; i++) {
        double own = ((const Analysis *)estimate->runs->pdata[i])->profile->cpu_time_ns;
        cpu_time_ns += own > 0 ? own : NAN;
    }
    put_number(document, "cpu_time_s", cpu_time_ns / 1e9);
    json_object *runs = put_array(document, "runs");
    for (size_t i = 0; i < estimate->runs->len; i++) put_run(append_object(runs), estimate->runs->pdata[i]);
}

// A copy of an estimate's shares, since the document outlives it.
typedef struct {
    double time_s;
    GStringChunk *names;
    Share shares[];
} ShareRows;

static ShareRows *share_rows_new(const Estimate *estimate) {
    ShareRows *rows = g_malloc(sizeof(ShareRows) + estimate->shares->len * sizeof(Share));
    *rows = (ShareRows){estimate->time_s, g_string_chunk_new(1 << 16)};
    for (size_t i = 0; i < estimate->shares->len; i++) {
        rows->shares[i] = g_array_index(estimate->shares, Share, i);
        rows->shares[i].name = g_string_chunk_insert(rows->names, rows->shares[i].name);
    }
    return rows;
}

static void share_rows_free(void *rows) {
    g_string_chunk_free(((ShareRows *)rows)->names);
    g_free(rows);
}

static void describe_share(json_object *row, const void *source, size_t index) {
    const ShareRows *rows = source;
    const Share *share = &rows->shares[index];
    put_text(row, "name", share->name);
    put_count(row, "samples", (uint64_t)round(share->samples));
    put_number(row, "share", share->share);
    put_number(row, "low", share->interval.low);
    put_number(row, "high", share->interval.high);
    put_count(row, "best_rank", share->best_rank);
    put_count(row, "worst_rank", share->worst_rank);
    put_number(row, "narrow_low", share->narrow.low);
    put_number(row, "narrow_high", share->narrow.high);
    put_number(row, "time_s", rows->time_s > 0 ? share->share * rows->time_s : NAN);
}

void put_estimate(Report *report, const Estimate *estimate) {
    put_findings(report->document, estimate);
    if (report->format != FORMAT_TABLE)
        put_lazy_rows(report->document, "functions",
                      (LazyRows){estimate->shares->len, describe_share, share_rows_new(estimate), share_rows_free});
    report->csv_rows = "functions";
}

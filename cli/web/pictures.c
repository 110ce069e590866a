#include "cli/web/pictures.h"

#include "cli/pages/render_context.h"
#include "cli/pages/result_words.h"
#include "experiments/simulate/opening.h"
#include "experiments/simulate/runs.h"
#include "workloads/thread_layout.h"

enum { BINS = 50, LEVELS = 10, MOST_SHARES = 8 };

static const char *const NAMES[PICTURE_KINDS] = {"signal",  "clock",    "timing",  "estimates",   "intervals", "shares",
                                                 "windows", "spectrum", "latency", "correlation", "tracing"};
const Choices PICTURE_CHOICES = CHOICES(NAMES);

// To the five digits that a screen can show.
static void append_drawn(json_object *array, double number) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.5g", number);
    json_object_array_add(array, isfinite(number) ? json_object_new_double_s(number, text) : NULL);
}

static void append_row(json_object *array, const double *numbers, size_t count) {
    json_object *row = json_object_new_array();
    for (size_t i = 0; i < count; i++) append_drawn(row, numbers[i]);
    json_object_array_add(array, row);
}

#define APPEND_ROW(array, ...) append_row(array, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static void put_percent(json_object *object, const char *key, double share) {
    put_text(object, key, isnan(share) ? "-" : percent_text(share).text);
}

static void put_name(json_object *object, const char *key, const char *name) {
    g_autofree char *fitted = name_words(name);
    put_text(object, key, fitted);
}

static double level_of(float share) {
    return fmin(ceil(share * LEVELS - 0.01) / LEVELS, 1);
}

// As [from, to, level] for each stretch of like cells, on a scale of 0 to 1 that starts at the cell `first`.
static void put_cells(json_object *object, const char *key, const float *cells, size_t first) {
    json_object *stretches = put_array(object, key);
    for (size_t from = 0, to = 0; from < STRIP_CELLS; from = to) {
        double level = level_of(cells[(first + from) % STRIP_CELLS]);
        while (to < STRIP_CELLS && level_of(cells[(first + to) % STRIP_CELLS]) == level) to++;
        if (level > 0) APPEND_ROW(stretches, (double)from / STRIP_CELLS, (double)to / STRIP_CELLS, level);
    }
}

static const OpeningSample *sample_of(const Opening *opening, size_t index) {
    return &g_array_index(opening->samples, OpeningSample, index);
}

static void put_signal(json_object *signal, const Study *study, const Opening *opening) {
    put_time(signal, "span_s", opening->span);
    put_flag(signal, "dense", opening->dense);
    bool has_threads = workload_has_threads(study->workload);
    if (has_threads) put_count(signal, "threads", study->workload->threads->len);
    json_object *lanes = put_array(signal, "lanes");
    for (size_t row = 0; row < opening->threads; row++) {
        json_object *lane = append_object(lanes), *samples = put_array(lane, "samples");
        g_autofree char *name = has_threads ? thread_name(study->workload, opening->thread_of[row]) : NULL;
        put_text(lane, "name", name);
        put_count(lane, "thread", opening->thread_of[row]);
        put_cells(lane, "own", opening->strips[row].own, 0);
        put_cells(lane, "others", opening->strips[row].others, 0);
        for (size_t i = 0; i < opening->samples->len; i++) {
            const OpeningSample *sample = sample_of(opening, i);
            if (sample->time <= opening->span && sample->thread == opening->thread_of[row])
                APPEND_ROW(samples, (double)sample->time / (double)opening->span, sample->hit,
                           to_seconds(sample->timer));
        }
    }
}

// The face is turned so that the function starts at the top: where its share rises the most.
static size_t top_of(const Strip *face) {
    size_t top = 0;
    float steepest = 0;
    for (size_t i = 0; i < STRIP_CELLS; i++) {
        float rise = face->own[(i + 1) % STRIP_CELLS] - face->own[(i + STRIP_CELLS - 1) % STRIP_CELLS];
        if (rise > steepest) steepest = rise, top = i;
    }
    return top;
}

static void put_clock(json_object *clock, const Opening *opening) {
    size_t top = top_of(&opening->face);
    put_text(clock, "loop", time_text(opening->loop).text);
    put_flag(clock, "steady", opening->has_loop);
    put_cells(clock, "own", opening->face.own, top);
    json_object *samples = put_array(clock, "samples");
    for (size_t i = 0; i < MIN(opening->samples->len, OPENING_SAMPLES); i++) {
        const OpeningSample *sample = sample_of(opening, i);
        double turn = (double)(sample->time % opening->loop) / (double)opening->loop;
        APPEND_ROW(samples, fmod(turn + 1 - (double)top / STRIP_CELLS, 1), sample->hit);
    }
}

static void put_histogram(json_object *object, const Histogram *histogram) {
    put_number(object, "first", histogram->first);
    put_number(object, "width", histogram->width);
    put_count(object, "runs", histogram->runs);
    json_object *counts = put_array(object, "counts");
    for (size_t i = 0; i < histogram->count; i++) append_drawn(counts, histogram->counts[i]);
}

static void put_intervals(json_object *object, const Study *study, const FirstRuns *first) {
    put_text(object, "method", study->methods[0]->name);
    put_percent(object, "confidence", study->confidence);
    put_count(object, "covered", first->covered);
    json_object *runs = put_array(object, "runs");
    for (const ShownRun *run = first->runs; run < first->runs + first->count; run++)
        APPEND_ROW(runs, run->estimate, run->interval.low, run->interval.high, run->truth, run->covered);
}

static void put_shares(json_object *shares, const Result *result, size_t followed) {
    g_autofree Shortlist *shown = functions_drawn(result, followed, MOST_SHARES);
    for (size_t i = 0; i < shown->count; i++) {
        const FunctionResult *function = &result->functions[shown->rows[i]];
        json_object *row = append_object(shares);
        put_name(row, "name", function->name);
        put_number(row, "true_share", function->true_share);
        put_number(row, "mean", function->mean);
    }
}

static void put_figures(json_object *figures, const Study *study, const Result *result, const FunctionResult *own) {
    put_text(figures, "runs", count_text((double)result->trials).text);
    put_text(figures, "samples", (result->samples < 10 ? factor_text : count_text)(result->samples).text);
    put_percent(figures, "truth", own->true_share);
    put_percent(figures, "example", own->example);
    put_percent(figures, "mean", own->mean);
    put_percent(figures, "rmse", own->rmse.value);
    put_percent(figures, "missed", own->missed.value);
    put_percent(figures, "coverage", own->intervals[0].coverage.value);
    put_text(figures, "method", study->methods[0]->name);
}

static bool wants(PictureSet wanted, PictureKind kind) {
    return wanted >> kind & 1;
}

static bool put_opening(json_object *object, const Study *study, const Result *result, size_t function,
                        PictureSet wanted, Progress progress, GError **error) {
    bool along_time = wants(wanted, PICTURE_SIGNAL) || wants(wanted, PICTURE_TIMING);
    if (!along_time && !wants(wanted, PICTURE_CLOCK)) return true;
    g_autoptr(Opening) opening = opening_of_run(study, result, function, progress, error);
    if (!opening) return false;
    if (along_time) put_signal(put_object(object, "signal"), study, opening);
    if (wants(wanted, PICTURE_CLOCK)) put_clock(put_object(object, "clock"), opening);
    return true;
}

bool put_pictures(json_object *object, const Study *study, const Result *result, size_t function, PictureSet wanted,
                  Progress progress, GError **error) {
    const FunctionResult *own = &result->functions[function];
    g_autofree char *title = sampling_words(&result->setup);
    put_text(object, "title", title);
    put_text(object, "finding", FINDING_NAMES[diagnose(result).finding]);
    put_text(object, "function", own->name);
    put_name(object, "name", own->name);
    put_number(object, "true_share", own->true_share);
    put_number(object, "rmse", own->rmse.value);
    put_figures(put_object(object, "figures"), study, result, own);
    if (wants(wanted, PICTURE_SHARES)) put_shares(put_array(object, "shares"), result, function);
    FirstRuns runs, *first = wants(wanted, PICTURE_INTERVALS) ? &runs : NULL;
    if (first && !first_runs(study, result, function, first, progress, error)) return false;
    if (wants(wanted, PICTURE_ESTIMATES)) {
        Histogram histogram;
        if (!histogram_of_runs(study, result, function, first, BINS, &histogram, progress, error)) return false;
        put_histogram(put_object(object, "estimates"), &histogram);
    }
    if (first) put_intervals(put_object(object, "intervals"), study, first);
    return put_opening(object, study, result, function, wanted, progress, error);
}

#include "cli/pages/trial_files.h"

#include "cli/output/csv.h"
#include "cli/output/text.h"
#include "experiments/simulate/replays.h"
#include "experiments/simulate/simulate.h"
#include "samples/profile.h"

#include <inttypes.h>

// To write each of these; see sim/work.h.
#define FIGURE_WORK 140.0
#define SAMPLE_WORK 100.0
#define FRAME_WORK 15.0

static void append_figure(GString *row, bool known, double figure) {
    g_string_append_c(row, ',');
    if (known && !isnan(figure)) g_string_append_printf(row, "%.12g", figure);
}

static void write_trial(void *context, const Setup *setup, const TrialOutcome *outcome) {
    const PerTrialFile *out = context;
    const Tally *tally = outcome->tally;
    g_autoptr(GString) trial = g_string_new(NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    g_string_printf(trial, "%s,%s", setup->sampler.type->name, setup->preset ? setup->preset->name : "");
    append_figure(trial, !setup->sampler.event, to_seconds(setup->sampler.period));
    g_string_append_printf(trial, ",%.12g,%" PRIu64 ",%" PRIu64 ",", setup->sampler.jitter, outcome->number + 1,
                           tally->samples);
    for (size_t i = 0; i < tally->labels->function_count; i++) {
        g_autofree char *name = g_utf8_make_valid(tally->labels->names[i], -1);
        csv_append_text(g_string_append(rows, trial->str), name);
        g_string_append_printf(rows, ",%" PRIu64, tally->hits[i]);
        append_figure(rows, true, outcome->true_shares[i]);
        append_figure(rows, tally->samples, outcome->estimates[i]);
        for (size_t method = 0; method < out->study->method_count; method++) {
            append_figure(rows, tally->samples, outcome->intervals[method][i].low);
            append_figure(rows, tally->samples, outcome->intervals[method][i].high);
        }
        g_string_append_c(rows, '\n');
    }
    fwrite(rows->str, 1, rows->len, out->file);
}

double per_trial_work(const Study *study) {
    return FIGURE_WORK * (double)(4 + 2 * study->method_count);
}

TrialListener per_trial_start(PerTrialFile *out) {
    fputs("sampler,profiler,period_s,jitter,trial,samples,name,hits,true_share,estimate", out->file);
    for (size_t i = 0; i < out->study->method_count; i++)
        fprintf(out->file, ",%s_low,%s_high", out->study->methods[i]->name, out->study->methods[i]->name);
    fputc('\n', out->file);
    return (TrialListener){write_trial, out, .any_order = false};
}

// perf counts a period in events or nanoseconds, and one division serves for both.
G_STATIC_ASSERT(EVENT == NANOSECOND); // NOLINT(misc-redundant-expression)

typedef struct {
    FILE *file;
    const Stacks *stacks;
    const char *event;
    Time period;       // 0 where each sample has its own timer's
    GPtrArray *frames; // by function, once first needed
    bool names_cpus;
    const Label *true_label; // by activity
    Time counted;            // of all threads
} SampleFile;

// perf names the CPU only where it samples whole CPUs.
static bool names_cpus(const Workload *workload, const Sampler *sampler) {
    return workload_has_threads(workload) && sampler->scope == SCOPE_CPU;
}

static void write_source(FILE *file, uint32_t thread, bool with_cpu, uint32_t cpu) {
    fprintf(file, with_cpu ? "simprof %u [%03u] " : "simprof %u ", thread, cpu);
}

static void write_sample(void *context, const SimulatedSample *sample) {
    const SampleFile *out = context;
    write_source(out->file, sample->id, out->names_cpus, sample->cpu);
    fprintf(out->file, "%" PRId64 ".%09" PRId64 ": %" PRId64 " %s:\n", sample->time / SECOND,
            sample->time % SECOND / NANOSECOND,
            MAX(((out->period ? out->period : sample->period) + NANOSECOND / 2) / NANOSECOND, 1), out->event);
    for (Stack stack = sample->stack; stack != STACK_EMPTY; stack = stacks_caller(out->stacks, stack)) {
        Function function = stacks_top(out->stacks, stack);
        if (!out->frames->pdata[function]) {
            g_autofree char *name = text_printable(stacks_name(out->stacks, function));
            out->frames->pdata[function] = g_strdup_printf("\t%16x %s (simulated)\n", 0x1000 * (function + 1), name);
        }
        fputs(out->frames->pdata[function], out->file);
    }
    fputc('\n', out->file);
}

static void add_span(void *context, const ThreadSpan *span) {
    SampleFile *out = context;
    if (out->true_label[span->activity] != LABEL_NONE) out->counted += span->ticks;
}

bool affordable_samples(const Study *study, const Setup *setup, bool asked, GError **error) {
    double work;
    if (!replay_work(study, setup, &work, error)) return false;
    const Workload *workload = study->workload;
    g_autofree uint32_t *depths = stacks_depths(workload->stacks);
    double time = 0, frames = 0;
    for (uint32_t i = 0; i < workload->activities->len; i++) {
        time += workload->mean_time[i];
        frames += workload->mean_time[i] * depths[workload_activity(workload, i)->stack];
    }
    work += setup_mean_slots(setup, study_timeline(study, &setup->sampler, NULL)) *
            (SAMPLE_WORK + FRAME_WORK * frames / time);
    return affordable_replays(study, work, &(uint64_t){asked}, error) || fail_within(error, "--samples-out: ");
}

bool write_samples(FILE *file, const Study *study, const Setup *setup, Progress progress, GError **error) {
    const Sampler *sampler = &setup->sampler;
    g_autofree char *event = g_strdelimit(text_printable(sampler->event ? sampler->event : "cpu-clock"), " ", '_');
    Time period = sampler_cadence(sampler).timers ? 0 : llround(sampler_mean_gap(sampler));
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(frames, (int)stacks_function_count(study->workload->stacks));
    const IndexedTimeline *timeline = study_timeline(study, sampler, error);
    if (!timeline) return false;
    SampleFile out = {file,
                      study->workload->stacks,
                      event,
                      period,
                      frames,
                      names_cpus(study->workload, sampler),
                      timeline->true_label,
                      0};
    if (!replay_threads(study, setup, 0, (Callbacks){NULL, write_sample, &out, add_span}, progress, error))
        return false;
    if (out.counted > 0 && !sampler->event)
        fprintf(file, THREADS_TIME_COMMENT "%" PRId64 " ns\n", out.counted / NANOSECOND);
    return true;
}

void write_measured_samples(FILE *file, const IndexedTimeline *timeline, const Measurement *measured, EventSpec event) {
    const Stacks *stacks = timeline->workload->stacks;
    g_autofree Stack *stack_of_label = g_new0(Stack, timeline->labels->count);
    for (Stack stack = 0; stack < stacks_count(stacks); stack++)
        if (timeline->labels->of_stack[stack] != LABEL_NONE) stack_of_label[timeline->labels->of_stack[stack]] = stack;
    for (size_t i = 0; i < measured->first_run->len; i++) {
        const MeasuredSample *sample = &g_array_index(measured->first_run, MeasuredSample, i);
        if (sample->label == LABEL_NONE) continue;
        g_autofree char *name = text_printable(stacks_name(stacks, stacks_top(stacks, stack_of_label[sample->label])));
        write_source(file, sample->id, names_cpus(timeline->workload, &measured->result->setup.sampler), sample->cpu);
        fprintf(file, "%.9f: %" PRId64 " %s: %" PRIx64 " %s (played)\n", to_seconds(sample->time),
                sample->period / NANOSECOND, event.type->name, sample->address, name);
    }
}

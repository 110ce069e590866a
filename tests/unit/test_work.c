// The work that is counted beforehand, against the work that is done. The Makefile builds this test with a copy of the
// simulator in which the compiler has put a call in every basic block, so nothing is timed and nothing can go
// uncounted.
#include "estimators/variogram.h"
#include "experiments/correlation.h"
#include "experiments/latency.h"
#include "experiments/simulate/replays.h"
#include "experiments/spectrum.h"
#include "experiments/windows.h"
#include "sim/machine_file.h"
#include "sim/trial.h"
#include "tests/unit/check.h"
#include "tests/unit/text_input.h"
#include "workloads/load.h"

#include <string.h>

// A unit of work is about a nanosecond, in which a CPU gets through a block or two.
#define MOST_BLOCKS_PER_WORK 8.0
#define CASE_WORK 1e6
#define VIEW_CASE_WORK 3e6
enum { CASES = 2400, VIEW_CASES = 1200, TRIALS = 3, MANY_TRIALS = 200 };

static uint64_t blocks;
static double view_work;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler and the linker choose the names
void __sanitizer_cov_trace_pc(void);

// It is also called while the program is being loaded, before a sanitizer is ready.
__attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc(void) {
    blocks++;
}

// The linker sends a view's question here. It is allowed one trial, unless that is too much work.
bool __wrap_affordable_replays(const Study *study, double work, uint64_t *trials, GError **error);

bool __wrap_affordable_replays(G_GNUC_UNUSED const Study *study, double work, uint64_t *trials,
                               G_GNUC_UNUSED GError **error) {
    view_work = work;
    *trials = 1;
    blocks = 0;
    return work <= VIEW_CASE_WORK;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef struct {
    uint64_t blocks_before;
    double blocks;
} Meter;

// What is made once for all trials is through by the end of the first.
static void note_trial(void *context, G_GNUC_UNUSED const Setup *setup, const TrialOutcome *outcome) {
    Meter *meter = context;
    if (outcome->number == 0) meter->blocks_before = blocks;
    meter->blocks = (double)(blocks - meter->blocks_before);
}

typedef struct {
    double counted, done; // for a trial: work and blocks. Both are 0 where the setup is refused, or over `most_work`
} Cost;

// NULL where it is past a limit.
static Workload *load(const char *text, bool all_threads) {
    int descriptor;
    g_autofree char *path = path_of_bytes(text, strlen(text), &descriptor);
    Workload *workload = workload_load(&(WorkloadRequest){path, .tid = all_threads ? "all" : NULL}, NULL);
    close(descriptor);
    return workload;
}

static Cost cost_of_trial(const Workload *workload, Setup setup, bool inclusive, double most_work) {
    g_auto(Study) study = study_new(workload, inclusive);
    for (size_t i = 0; i < INTERVAL_CHOICES.count; i++)
        if (INTERVAL_METHODS[i].is_default) study.methods[study.method_count++] = &INTERVAL_METHODS[i];
    Meter meter = {0};
    study.trials = 1 + TRIALS;
    study.threads = 1;
    study.listener = (TrialListener){note_trial, &meter, .any_order = false};
    Plan plan;
    // As a user would, shorten a run that is too much work.
    for (;; setup.duration /= 4) {
        if (setup.duration < MICROSECOND || !study_plan(&study, &setup, &plan, NULL)) return (Cost){0, 0};
        if (trial_work(&study, &plan) <= most_work) break;
    }
    double work = trial_work(&study, &plan);
    g_free(simulate(&study, &setup, (Progress){0}, NULL));
    // What is counted is a mean, and a few trials can be far from theirs where a heavy step is rare.
    if (meter.blocks / TRIALS > MOST_BLOCKS_PER_WORK * work) {
        study.trials = 1 + MANY_TRIALS;
        g_free(simulate(&study, &setup, (Progress){0}, NULL));
    }
    return (Cost){work, meter.blocks / (double)(study.trials - 1)};
}

static Cost cost_of(const char *text, Setup setup) {
    g_autoptr(Workload) workload = load(text, false);
    require(workload);
    return cost_of_trial(workload, setup, false, INFINITY);
}

typedef enum { VIEW_WINDOWS, VIEW_SPECTRUM, VIEW_LATENCY, VIEW_CORRELATION, VIEW_COUNT } View;

static bool run_view(const Study *study, const Setup *setup, View view) {
    Progress quiet = {0};
    if (view == VIEW_SPECTRUM) return find_spectrum(study, setup, 0, false, &(Spectrum){0}, quiet, NULL);
    g_autoptr(GArray) functions = g_array_append_vals(g_array_new(false, false, sizeof(size_t)), &(size_t){0}, 1);
    g_autoptr(Windows) windows =
        view == VIEW_WINDOWS ? sample_in_windows(study, setup, setup->duration / 50, functions, false, quiet, NULL)
                             : NULL;
    g_autofree Latency *latency =
        view == VIEW_LATENCY ? study_latency(study, setup, MILLISECOND, 0, quiet, NULL) : NULL;
    g_autofree Correlation *rates =
        view == VIEW_CORRELATION ? correlate(study, setup, (Ratio){"bytes", NULL}, 0, quiet, NULL) : NULL;
    // The lengths that are kept for quantiles are a fixed cost of all trials together.
    if (latency) blocks -= MIN(blocks - 1, 2 * (uint64_t)fmin(latency->passes, 1 << 20));
    return windows || latency || rates;
}

// What is counted is a mean, so a run that is over it is averaged with those of other seeds.
static Cost cost_of_view(const Workload *workload, Setup setup, View view) {
    g_auto(Study) study = study_new(workload, false);
    for (view_work = 0; !run_view(&study, &setup, view); view_work = 0)
        if (view_work <= VIEW_CASE_WORK || (setup.duration /= 4) < MICROSECOND) return (Cost){0, 0};
    double done = (double)blocks, runs = 1;
    for (bool is_over = done > MOST_BLOCKS_PER_WORK * view_work; is_over && runs < MANY_TRIALS / 5.0; runs++) {
        setup.seed += VIEW_CASES;
        run_view(&study, &setup, view);
        done += (double)blocks;
    }
    return (Cost){view_work, done / runs};
}

static bool one_in(Random *random, uint64_t count) {
    return random_below(random, count) == 0;
}

// Each order of magnitude is as likely as any other.
static int64_t between(Random *random, double least, double most) {
    return llround(least * pow(most / least, random_uniform(random)));
}

static void add_steps(GString *text, Random *random, int depth, bool may_fork, bool varies) {
    g_string_append(text, "steps: [");
    for (uint64_t count = 1 + random_below(random, 4); count > 0; count--) {
        g_string_append_printf(text, "{name: f%d, ", (int)random_below(random, 6));
        if (one_in(random, 4))
            g_string_append_printf(text, "every: %d, ", (int)between(random, 2, 1e6));
        else if (varies && one_in(random, 5))
            g_string_append_printf(text, "chance: %g, ", 1.0 / (double)between(random, 2, 1e4));
        if (one_in(random, 4)) g_string_append_printf(text, "repeat: %d, ", (int)between(random, 2, 1e6));
        if (one_in(random, 4)) g_string_append(text, one_in(random, 2) ? "uninterruptible: true, " : "blocked: true, ");
        bool forks = may_fork && one_in(random, 2);
        if (forks)
            g_string_append_printf(text, "threads: %d, fresh: %s, ", (int)between(random, 1, 40),
                                   one_in(random, 3) ? "true" : "false");
        if (depth > 0 && one_in(random, 3))
            add_steps(text, random, depth - 1, may_fork && !forks, varies);
        else
            g_string_append_printf(
                text, "skid: %s, events: {bytes: %d}, time: '%s%s'",
                time_option_text(one_in(random, 20) ? between(random, 10, 1e9) * NANOSECOND : 0).text,
                (int)between(random, 1, 1000), varies && one_in(random, 2) ? "exponential:" : "",
                time_option_text(between(random, 10, 1e7) * NANOSECOND).text);
        g_string_append(text, "}, ");
    }
    g_string_append(text, "]");
}

static void add_loop(GString *text, Random *random, bool may_fork) {
    if (one_in(random, 4))
        g_string_append_printf(text, "period: %s, ", time_option_text(between(random, 10, 1e5) * MICROSECOND).text);
    add_steps(text, random, 2, may_fork, one_in(random, 2));
}

static char *draw_trace(Random *random) {
    GString *text = g_string_new("[");
    for (int64_t thread = between(random, 1, 20); thread > 0; thread--) {
        double scale = (double)between(random, 1, 1e6) / 100, now = 1000 * random_uniform(random);
        for (int64_t span = between(random, 1, 300); span > 0; span--) {
            double length = scale * (double)between(random, 1, 100);
            g_string_append_printf(text, "{\"ph\":\"X\",\"name\":\"f%d\",\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f},",
                                   (int)random_below(random, 50), (int)thread, now, length);
            now += length + (one_in(random, 3) ? scale * (double)between(random, 1, 1e4) : 0);
        }
    }
    return g_string_free(text, false);
}

static char *draw_instructions(Random *random) {
    GString *text = g_string_new(NULL);
    int count = (int)between(random, 1, 40);
    g_string_printf(text, "{cpu: {clock: 3GHz, retire_width: %d}, instructions: [", (int)between(random, 1, 8));
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "{name: i%d, latency: %d, needs: [i%d], events: {bytes: %d}}, ", i,
                               (int)between(random, 1, 1000), (int)random_below(random, count),
                               (int)between(random, 1, 64));
    return g_string_free(g_string_append(text, "]}"), false);
}

static char *draw_steps(Random *random, bool threaded) {
    GString *text = g_string_new("{");
    if (threaded && one_in(random, 2)) {
        g_string_append(text, "threads: [");
        for (uint64_t loops = 1 + random_below(random, 3); loops > 0; loops--) {
            g_string_append_printf(text, "{count: %d, ", (int)between(random, 1, 30));
            add_loop(text, random, one_in(random, 4));
            g_string_append(text, "}, ");
        }
        g_string_append(text, "]");
    } else {
        add_loop(text, random, threaded);
    }
    return g_string_free(g_string_append(text, "}"), false);
}

static Distribution draw_delay(Random *random, double longest_ns) {
    if (one_in(random, 3)) return constant_time(0);
    return distribution_of(one_in(random, 2) ? DISTRIBUTION_EXPONENTIAL : DISTRIBUTION_CONSTANT,
                           between(random, 10, longest_ns) * NANOSECOND, 0);
}

static Interruptions draw_interruptions(Random *random) {
    Interruptions drawn = {.count = random_below(random, 3)};
    for (size_t i = 0; i < drawn.count; i++)
        drawn.kinds[i] = (struct InterruptionKind){between(random, 1, 1e6) * MICROSECOND, draw_delay(random, 1e9)};
    return drawn;
}

static void draw_machine(Random *random, Machine *machine) {
    *machine = (Machine){.shortest_period = one_in(random, 2) ? between(random, 1, 1e5) * MICROSECOND : 0};
    machine->lateness = draw_delay(random, 1e9);
    machine->rearm = draw_delay(random, 1e7);
    machine->sleep_cost = draw_delay(random, 1e7);
    machine->preemptions = draw_interruptions(random);
    machine->stalls = draw_interruptions(random);
}

static Setup draw_setup(Random *random, uint64_t seed, Machine *machine) {
    Setup setup = {.duration = between(random, 1, 1e5) * MILLISECOND, .phase = RANDOM_PHASE, .seed = seed};
    Sampler *sampler = &setup.sampler;
    sampler->type = SAMPLER_TYPES[random_below(random, SAMPLER_CHOICES.count)];
    sampler->jitter = sampler->type->most_jitter * (one_in(random, 2) ? 1 : 0.01);
    sampler->clock = (Clock)(random_below(random, 5) / 2);
    sampler->event = sampler->clock == CLOCK_EVENT ? "bytes" : NULL;
    sampler->scope = sampler->event ? SCOPE_THREAD : (TimerScope)random_below(random, 3);
    sampler->period = sampler->event ? between(random, 10, 1e6) * EVENT : between(random, 1e3, 1e8) * NANOSECOND;
    if (one_in(random, 4)) *sampler = PRESETS[random_below(random, PRESET_CHOICES.count)].sampler;
    if (!sampler->event && one_in(random, 5)) sampler->tick = between(random, 10, 1e4) * MICROSECOND;
    if (one_in(random, 5))
        sampler->skid = distribution_of(DISTRIBUTION_EXPONENTIAL, between(random, 1, 1e4) * MICROSECOND, 0);
    if (one_in(random, 5)) {
        setup.pace = PACE_WORK;
        sampler->cost = constant_time(sampler->period / between(random, 2, 100));
        sampler->slowdown = one_in(random, 2) ? 0.3 : 0;
        sampler->slowdown_for = sampler->slowdown > 0 ? between(random, 1, 1000) * MICROSECOND : 0;
    }
    if (one_in(random, 5)) setup.phase = one_in(random, 2) ? 0 : between(random, 1, 1000) * MILLISECOND;
    if (one_in(random, 3)) setup.cpus = between(random, 1, 8);
    if (one_in(random, 10)) sampler->wakes = between(random, 1, 1e5) * MICROSECOND;
    if (one_in(random, 4)) setup.machine = machine;
    draw_machine(random, machine);
    return setup;
}

typedef enum { KIND_STEPS, KIND_THREADS, KIND_TRACE, KIND_TRACED_THREADS, KIND_INSTRUCTIONS, KIND_COUNT } Kind;

static Kind kind_of(uint64_t seed) {
    return seed % 8 < KIND_COUNT ? (Kind)(seed % 8) : seed % 8 == 7 ? KIND_THREADS : KIND_STEPS;
}

static bool view_applies(View view, Kind kind, const Setup *setup) {
    if (view == VIEW_WINDOWS || view == VIEW_COUNT) return true;
    if (kind == KIND_THREADS || kind == KIND_TRACED_THREADS) return false;
    return view == VIEW_SPECTRUM  ? !setup->sampler.event
           : view == VIEW_LATENCY ? kind == KIND_STEPS
                                  : kind != KIND_TRACE;
}

// Of a trial, or with a view of that. Says so where the work escapes.
static Cost cost_of_case(uint64_t seed, View view) {
    Random random = random_stream(seed, 0, STREAM_PROGRAM);
    Kind kind = kind_of(seed);
    g_autofree char *text = kind == KIND_INSTRUCTIONS ? draw_instructions(&random)
                            : kind >= KIND_TRACE      ? draw_trace(&random)
                                                      : draw_steps(&random, kind == KIND_THREADS);
    g_autoptr(Workload) workload = load(text, kind == KIND_TRACED_THREADS);
    Machine machine;
    Setup setup = draw_setup(&random, seed, &machine);
    if (!workload || !view_applies(view, kind, &setup)) return (Cost){0, 0};
    Cost cost = view == VIEW_COUNT ? cost_of_trial(workload, setup, one_in(&random, 4), CASE_WORK)
                                   : cost_of_view(workload, setup, view);
    if (cost.done <= MOST_BLOCKS_PER_WORK * cost.counted) return cost;
    const Sampler *sampler = &setup.sampler;
    g_autofree char *its_machine = setup.machine ? machine_text(&machine) : g_strdup("");
    print_error(
        "seed %d, view %d: %.3g blocks for %.3g of work, under %s every %s, clock %d, phase %g, tick %s, skid %s, "
        "pace %d\n%.500s\n",
        (int)seed, view, cost.done, cost.counted, setup_text(&setup).text, sampler_period_text(sampler).text,
        sampler->clock, (double)setup.phase, time_text(sampler->tick).text, time_text(sampler->skid.first).text,
        setup.pace, text);
    print_error("%s", its_machine);
    return cost;
}

static void counted_work_bounds_the_work_done(G_GNUC_UNUSED void **state) {
    size_t ran[KIND_COUNT] = {0}, escapes = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Cost cost = cost_of_case(seed, VIEW_COUNT);
        ran[kind_of(seed)] += cost.done > 0;
        escapes += cost.done > MOST_BLOCKS_PER_WORK * cost.counted;
    }
    assert_int_equal(escapes, 0);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) assert_true(ran[kind] > CASES / 24);
}

static void counted_work_bounds_a_views_work(G_GNUC_UNUSED void **state) {
    size_t ran[VIEW_COUNT] = {0}, escapes = 0;
    for (uint64_t seed = 0; seed < VIEW_CASES; seed++) {
        View view = (View)(seed / 8 % VIEW_COUNT);
        Cost cost = cost_of_case(seed, view);
        ran[view] += cost.done > 0;
        escapes += cost.done > MOST_BLOCKS_PER_WORK * cost.counted;
    }
    assert_int_equal(escapes, 0);
    for (View view = 0; view < VIEW_COUNT; view++) assert_true(ran[view] > VIEW_CASES / 40);
}

// Each of these once took thousands of blocks for each sample, or for each that its order keeps.
static void needless_work_is_not_done(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        Time period;
        double most_blocks;
    } KNOWN[] = {
        {"steps: [{name: loop, repeat: 1000, uninterruptible: true, steps: [{name: a, time: 100ns}, {name: b, time: "
         "200ns}]}, {name: poll, time: 10us}]",
         MILLISECOND, 2e6},
        {"steps: [{name: loop, repeat: 10000000, uninterruptible: true, steps: [{name: a, time: 1ns}, {name: b, time: "
         "2ns}]}, {name: poll, time: 10us}]",
         MILLISECOND, 5e6},
        {"steps: [{name: a, time: 1us, uninterruptible: true}, {name: b, time: 2us, uninterruptible: true}, {name: "
         "poll, time: 1us, every: 1000}]",
         MILLISECOND, 2e6},
        {"steps: [{name: a, time: 1us, uninterruptible: true}, {name: b, time: 2us, uninterruptible: true}]",
         MILLISECOND, 2e6},
        {"steps: [{name: a, time: 1ms, every: 1000000}, {name: b, time: 1ms, every: 999983}]", MILLISECOND, 5e6},
        {"steps: [{name: a, time: 200us}, {name: b, time: 800us}]", 10 * NANOSECOND, 5e6},
        {"steps: [{name: a, time: 100ns}, {name: b, time: 999.9us}]", 1618034, 5e6},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        Setup setup = {{.type = &FIXED_SAMPLER, .period = KNOWN[i].period}, 10 * SECOND, RANDOM_PHASE, .seed = 1};
        Cost cost = cost_of(KNOWN[i].text, setup);
        if (!(cost.done > 0 && cost.done < KNOWN[i].most_blocks && cost.done <= MOST_BLOCKS_PER_WORK * cost.counted))
            fail_msg("%.3g blocks for %.3g of work in %s", cost.done, cost.counted, KNOWN[i].text);
    }
}

// Up to 1,023 lags are compared one by one. More are worked out from the edges, where those are few.
static void edges_give_the_strides_that_comparing_does(G_GNUC_UNUSED void **state) {
    enum { LENGTH = 20000 };
    g_autofree Symbol *symbols = g_new0(Symbol, LENGTH + SYMBOLS_READ_PAST);
    for (int blanks = 0; blanks < 2; blanks++) {
        Sequence sequence = {.symbols = symbols, .length = LENGTH, .kinds = 2, .sill = 0.4};
        for (size_t i = 0; i < LENGTH; i++) {
            double phase = fmod((double)i / 300.01, 1);
            symbols[i] = blanks && phase > 0.9 ? SYMBOL_BLANK : phase < 0.3;
            sequence.samples += symbols[i] != SYMBOL_BLANK;
        }
        Stride compared[MOST_STRIDES], by_edges[MOST_STRIDES];
        size_t count = find_strides(&sequence, 1023, MOST_STRIDES, compared);
        require(count >= 2 && find_strides(&sequence, 1024, MOST_STRIDES, by_edges) == count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(by_edges[i].length, compared[i].length);
            assert_near(by_edges[i].differing, compared[i].differing, 0);
        }
    }
}

static void a_rare_long_step_does_not_shorten_strides(G_GNUC_UNUSED void **state) {
    Setup setup = {{.type = &FIXED_SAMPLER, .period = MILLISECOND}, SECOND, .seed = 1};
    Cost cost =
        cost_of("steps: [{name: a, time: 1ns}, {name: b, time: 2ns}, {name: c, time: 100h, every: 1e9}]", setup);
    assert_true(cost.done > 0 && cost.done <= MOST_BLOCKS_PER_WORK * cost.counted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_give_the_strides_that_comparing_does),
        cmocka_unit_test(a_rare_long_step_does_not_shorten_strides),
        cmocka_unit_test(needless_work_is_not_done),
        cmocka_unit_test(counted_work_bounds_the_work_done),
        cmocka_unit_test(counted_work_bounds_a_views_work),
    };
    return cmocka_run_group_tests_name("work", tests, NULL, NULL);
}

// The work that is counted beforehand, against the work that is done. The Makefile builds this test with a copy of the
// simulator in which the compiler has put a call in every basic block, so nothing is timed and nothing can go
// uncounted.
#include "estimators/variogram.h"
#include "experiments/simulate/simulate.h"
#include "sim/trial.h"
#include "tests/unit/workloads.h"

// A unit of work is about a nanosecond, in which a CPU gets through a block or two.
#define MOST_BLOCKS_PER_WORK 8.0
#define CASE_WORK 1e6
enum { CASES = 1500, TRIALS = 3, MANY_TRIALS = 200 };

static uint64_t blocks;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler chooses the name
void __sanitizer_cov_trace_pc(void);

// It is also called while the program is being loaded, before a sanitizer is ready.
__attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc(void) {
    blocks++;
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

static Cost cost_of(const char *text, Setup setup, bool inclusive, double most_work) {
    g_autoptr(YamlFile) file = yaml_file_from_text("test", text, strlen(text), NULL);
    g_autoptr(Workload) workload = workload_from_yaml(file, NULL);
    if (!workload || !workload_finish(workload, NULL)) return (Cost){0, 0};
    g_auto(Study) study = study_new(workload, inclusive);
    for (size_t i = 0; i < INTERVAL_CHOICES.count; i++)
        if (INTERVAL_METHODS[i].is_default) study.methods[study.method_count++] = &INTERVAL_METHODS[i];
    Meter meter = {0};
    study.trials = 1 + TRIALS;
    study.threads = 1;
    study.listener = (TrialListener){note_trial, &meter, false};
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
            g_string_append_printf(text, "events: {bytes: %d}, time: '%s%s'", (int)between(random, 1, 1000),
                                   varies && one_in(random, 2) ? "exponential:" : "",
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

static char *draw_workload(Random *random, bool threaded) {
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

static Setup draw_setup(Random *random, uint64_t seed) {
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
    return setup;
}

static void counted_work_bounds_the_work_done(G_GNUC_UNUSED void **state) {
    size_t ran[2] = {0, 0}, escapes = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Random random = random_stream(seed, 0, STREAM_PROGRAM);
        bool threaded = seed % 3 == 0;
        g_autofree char *text = draw_workload(&random, threaded);
        Setup setup = draw_setup(&random, seed);
        Cost cost = cost_of(text, setup, one_in(&random, 4), CASE_WORK);
        ran[threaded] += cost.done > 0;
        if (cost.done <= MOST_BLOCKS_PER_WORK * cost.counted) continue;
        escapes++;
        const Sampler *sampler = &setup.sampler;
        print_error("seed %d: %.3g blocks for %.3g of work, under %s every %s, clock %d, phase %g, tick %s, skid %s, "
                    "pace %d\n%s\n",
                    (int)seed, cost.done, cost.counted, setup_text(&setup).text, sampler_period_text(sampler).text,
                    sampler->clock, (double)setup.phase, time_text(sampler->tick).text,
                    time_text(sampler->skid.first).text, setup.pace, text);
    }
    assert_int_equal(escapes, 0);
    assert_true(ran[false] > CASES / 3 && ran[true] > CASES / 12);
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
        Cost cost = cost_of(KNOWN[i].text, setup, false, INFINITY);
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
    Cost cost = cost_of("steps: [{name: a, time: 1ns}, {name: b, time: 2ns}, {name: c, time: 100h, every: 1e9}]", setup,
                        false, INFINITY);
    assert_true(cost.done > 0 && cost.done <= MOST_BLOCKS_PER_WORK * cost.counted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_give_the_strides_that_comparing_does),
        cmocka_unit_test(a_rare_long_step_does_not_shorten_strides),
        cmocka_unit_test(needless_work_is_not_done),
        cmocka_unit_test(counted_work_bounds_the_work_done),
    };
    return cmocka_run_group_tests_name("work", tests, NULL, NULL);
}

// Properties of trials, on made-up workloads: the engine is the oracle for each faster way.
#include "sim/trial.h"
#include "tests/unit/workloads.h"

// The width of AVX-512 in ordinary instructions, so that it is tested on any CPU.
#define LANES_NAME sixteen
#define LANES_WIDTH 16
#define STEP_LANES_sixteen STEP_LANES_baseline
#include "sim/kernels/lanes.c" // NOLINT(bugprone-suspicious-include)

// The counting kernel sorts its phases only after a dozen trials or so.
enum { CASES = 150, LONG_LOOPS = 80, TRIALS = 4, FIXED_TRIALS = 30 };

static Workload *any_workload(uint64_t seed, Time scale) {
    return seed < CASES ? made_up_workload(seed, scale) : made_up_long_loop(seed, scale);
}

static Setup made_up_setup(uint64_t seed, Time scale) {
    Random random = {~seed};
    Sampler sampler = {.type = SAMPLER_TYPES[seed % SAMPLER_CHOICES.count],
                       .period = scale * (Time)(1000 + random_below(&random, 2000000)),
                       .first = random_below(&random, FIRST_CHOICES.count),
                       .clock = random_below(&random, 3) == 0,
                       .drop_idle = random_below(&random, 3) == 0};
    sampler.jitter = sampler.type->most_jitter * (seed % 4 ? random_uniform(&random) : 1);
    sampler.timers = 2 + seed % (MOST_STAGGERED_TIMERS - 1);
    if (sampler.type->timer == TIMER_SLEEPS) sampler.wakeup = distribution_of(DISTRIBUTION_UNIFORM, 0, scale * 50000);
    if (sampler.clock == CLOCK_WALL && seed % 2)
        sampler.skid = constant_time(scale * (Time)random_below(&random, 3000000));
    Time slots = (Time)pow(30000, seed < CASES ? random_uniform(&random) : 1 - random_uniform(&random) / 4);
    return (Setup){.sampler = sampler,
                   .duration = sampler.period * slots + scale * (Time)random_below(&random, 1000),
                   .phase = seed % 7 ? RANDOM_PHASE : 0,
                   .seed = seed};
}

typedef struct {
    IndexedTimeline *timeline;
    PhaseTable *table;
    Plan *plan;
    Runner *runner;
} Rig;

static Rig rig_new(const Workload *workload, const Setup *setup) {
    Rig rig = {.timeline = indexed_timeline_new(workload, sampler_metric(&setup->sampler), setup->seed % 4 == 1, NULL)};
    rig.plan = g_new(Plan, 1);
    require(rig.timeline && plan_outline(rig.timeline, setup, rig.plan, NULL));
    if (plan_needs_table(rig.plan)) rig.plan->table = rig.table = phase_table_new(rig.timeline);
    size_t timers = sampler_cadence(&setup->sampler).timers, batches = setup->seed % 2 ? MOST_BATCHES : 1;
    TallyShape shape = tally_shape(rig.plan->slots, timers ? 1 : batches, !timers && setup->seed % 3 ? 500 : 0);
    rig.runner = runner_new(rig.plan, timers && setup->seed % 5 ? tally_shape_by_timer(timers) : shape);
    return rig;
}

static void rig_clear(Rig *rig) {
    runner_free(rig->runner);
    g_free(rig->plan);
    phase_table_free(rig->table);
    indexed_timeline_free(rig->timeline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

// Runs a trial on both, and returns how many hits they differ by. The second's times are `scale` times the first's.
static double compare_trial(const Rig *a, const Rig *b, uint64_t trial, uint64_t scale) {
    assert_true(runner_run(a->runner, trial, (Callbacks){0}) && runner_run(b->runner, trial, (Callbacks){0}));
    const Tally *first = a->runner->tally, *second = b->runner->tally;
    size_t functions = first->labels->function_count;
    double differences = fabs((double)first->samples - (double)second->samples);
    for (size_t i = 0; i <= functions; i++)
        assert_int_equal(a->runner->true_ticks[i] * scale, b->runner->true_ticks[i]);
    for (size_t i = 0; i < functions; i++) differences += fabs((double)first->hits[i] - (double)second->hits[i]);
    assert_int_equal(first->run_length, second->run_length);
    for (size_t i = 0; i < first->run_length; i++)
        differences += first->run[i] != second->run[i] || tally_label_at(first, i) != tally_label_at(second, i);
    return differences;
}

static void hold_kernels_to_the_engine(uint64_t first_seed, uint64_t end_seed) {
    double misplaced = 0, expected = 0;
    for (uint64_t seed = first_seed; seed < end_seed; seed++) {
        g_autoptr(Workload) workload = any_workload(seed, 1000);
        Setup setup = made_up_setup(seed, 1000);
        g_auto(Rig) kernel = rig_new(workload, &setup), engine = rig_new(workload, &setup);
        assert_int_not_equal(kernel.plan->method, METHOD_ENGINE);
        engine.plan->method = METHOD_ENGINE;
        for (uint64_t trial = 0; trial < (setup.sampler.type == &FIXED_SAMPLER ? FIXED_TRIALS : TRIALS); trial++) {
            double differences = compare_trial(&kernel, &engine, trial, 1);
            if (kernel.plan->method == METHOD_FIXED_KERNEL) {
                assert_near(differences, 0, 0);
                continue;
            }
            // A flat loop's misplaced sample shows in the hits of two functions, and perhaps in the run.
            misplaced += seed < CASES ? differences > 0 : ceil(differences / 3);
            // The vector kernel may round a sample across a boundary that is within a few parts in 2^32.
            expected += kernel.plan->slots * (double)kernel.plan->table->count * 4 / 0x1p32;
        }
    }
    assert_near(misplaced, 0, expected + 4 * sqrt(expected));
}

static void kernels_find_the_engines_hits(void **state G_GNUC_UNUSED) {
    hold_kernels_to_the_engine(0, CASES);
    hold_kernels_to_the_engine(CASES, CASES + LONG_LOOPS);
}

// Round times put samples exactly on the ends of steps, where a rounded phase would fall short.
static void even_samples_on_the_ends_of_steps_are_exact(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < 16; seed++) {
        g_autoptr(Workload) workload = made_up_long_loop(seed, NANOSECOND);
        Setup setup = {.sampler = {&FIXED_SAMPLER, .period = 997 * NANOSECOND, .first = FIRST_ZERO},
                       .duration = 5 * MILLISECOND,
                       .seed = seed};
        g_auto(Rig) kernel = rig_new(workload, &setup), engine = rig_new(workload, &setup);
        engine.plan->method = METHOD_ENGINE;
        for (uint64_t trial = 0; trial < FIXED_TRIALS; trial++)
            assert_near(compare_trial(&kernel, &engine, trial, 1), 0, 0);
    }
}

static void instruction_sets_change_nothing(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES + LONG_LOOPS; seed++) {
        g_autoptr(Workload) workload = any_workload(seed, 1);
        Setup setup = made_up_setup(seed, 1);
        g_auto(Rig) widest = rig_new(workload, &setup), other = rig_new(workload, &setup);
        widest.plan->lanes = &LANES_sixteen;
        for (const Lanes *const *lanes = lanes_available(); *lanes; lanes++) {
            other.plan->lanes = *lanes;
            assert_near(compare_trial(&widest, &other, 0, 1), 0, 0);
            const Tally *tally = widest.runner->tally;
            assert_memory_equal(tally->batch_hits, other.runner->tally->batch_hits,
                                tally->shape.batches * tally->labels->function_count * sizeof(uint64_t));
        }
    }
}

// Without its timeline, a workload is walked as a tree, in strides.
static void append_random_steps(GString *text, Random *random, int depth, bool repeated) {
    static const char *const TIMES[] = {"%dus", "exponential:%dus", "uniform:0us:%dus", "normal:%dus:200us",
                                        "lognormal:%dus:400us"};
    g_string_append(text, "steps: [");
    for (uint64_t i = 0, count = 1 + random_below(random, 4); i < count; i++) {
        uint64_t repeat = random_below(random, 4) ? 1 : 2 + random_below(random, 3), option = random_below(random, 6);
        g_string_append_printf(text, "{name: f%d, repeat: %d, %s", (int)random_below(random, 6), (int)repeat,
                               option == 0                ? "chance: 40%, "
                               : option == 1 && !repeated ? "every: 3, "
                                                          : "");
        if (depth > 0 && random_below(random, 3) == 0) {
            append_random_steps(text, random, depth - 1, repeated || repeat > 1);
        } else {
            g_autofree char *mean = g_strdup_printf("%d", 1 + (int)random_below(random, 900));
            g_string_append_printf(text, "blocked: %s, time: '%s'", random_below(random, 4) ? "false" : "true",
                                   TIMES[random_below(random, G_N_ELEMENTS(TIMES))]);
            g_string_replace(text, "%d", mean, 0);
        }
        g_string_append(text, "}, ");
    }
    g_string_append(text, depth == 2 ? "{name: last, chance: 90%, time: 50us}]" : "]");
}

static void the_step_kernel_finds_the_engines_samples(void **state G_GNUC_UNUSED) {
    size_t compared = 0, with_many_labels = 0, with_many_timers = 0;
    for (uint64_t seed = 0; seed < 2 * CASES; seed++) {
        g_autoptr(GString) text = g_string_new(seed % 5 ? "{" : "{period: 3ms, ");
        append_random_steps(text, &(Random){seed}, 2, false);
        // More labels than a byte holds.
        for (int i = 0; seed % 10 == 1 && i < 300; i++) {
            g_string_truncate(text, text->len - 1);
            g_string_append_printf(text, ", {name: g%d, time: 9us}]", i);
        }
        g_autoptr(Workload) workload = workload_of(g_string_append(text, "}")->str);
        Setup setup = made_up_setup(seed, 1000);
        setup.sampler.skid = constant_time(0);
        // Round times put samples exactly on the ends of steps.
        if (seed % 7 == 0) setup.sampler.period = 10 * MICROSECOND, setup.duration = MIN(setup.duration, SECOND / 4);
        g_auto(Rig) kernel = rig_new(workload, &setup), engine = rig_new(workload, &setup);
        if (kernel.plan->method != METHOD_STEP_KERNEL) continue;
        compared++;
        with_many_labels += kernel.runner->tally->run_labels && kernel.runner->tally->shape.run_capacity;
        with_many_timers += tally_keeps_timers_apart(kernel.runner->tally->shape);
        engine.plan->method = METHOD_ENGINE;
        uint64_t trial = 0;
        for (const Lanes *const *lanes = lanes_available(); *lanes; lanes++) {
            kernel.plan->lanes = *lanes;
            assert_near(compare_trial(&kernel, &engine, trial++, 1), 0, 0);
            const Tally *tally = kernel.runner->tally;
            assert_memory_equal(tally->batch_hits, engine.runner->tally->batch_hits,
                                tally->shape.batches * tally->labels->function_count * sizeof(uint64_t));
        }
    }
    assert_true(compared > CASES / 2 && with_many_labels > 0 && with_many_timers > 0);
}

static void the_walker_follows_the_timeline(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autoptr(Workload) flat = made_up_workload(seed, 10), tree = made_up_workload(seed, 10);
        g_array_set_size(tree->timeline.ends, 0);
        Setup setup = made_up_setup(seed, 100);
        setup.duration = MIN(setup.duration, 200 * setup.sampler.period);
        setup.phase = (Time)seed * 1234567;
        g_auto(Rig) on_timeline = rig_new(flat, &setup), on_tree = rig_new(tree, &setup);
        on_timeline.plan->method = METHOD_ENGINE;
        assert_near(compare_trial(&on_timeline, &on_tree, 0, 1), 0, 0);
    }
}

static void scaling_time_changes_nothing(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autoptr(Workload) small = made_up_workload(seed, 2), large = made_up_workload(seed, 2000);
        Setup quick = made_up_setup(seed, 2), slow = made_up_setup(seed, 2000);
        // A random start is a whole picosecond, which does not scale.
        // Nor does a random period.
        if (sampler_cadence(&quick.sampler).timers) continue;
        quick.phase = slow.phase = 0;
        quick.sampler.first = slow.sampler.first = FIRST_ZERO;
        g_auto(Rig) a = rig_new(small, &quick), b = rig_new(large, &slow);
        assert_near(compare_trial(&a, &b, 0, 1000), 0, 0);
    }
}

static void self_shares_add_up_to_one(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed += 2) {
        g_autoptr(Workload) workload = made_up_workload(seed, 1000);
        Setup setup = made_up_setup(seed, 1000);
        g_auto(Rig) rig = rig_new(workload, &setup);
        assert_true(runner_run(rig.runner, 0, (Callbacks){0}));
        size_t functions = rig.timeline->labels->function_count;
        uint64_t ticks = 0, hits = 0;
        for (size_t i = 0; i < functions; i++) ticks += rig.runner->true_ticks[i], hits += rig.runner->tally->hits[i];
        assert_int_equal(hits, rig.runner->tally->samples);
        assert_int_equal(ticks,
                         rig.timeline->hides_idle ? rig.runner->true_ticks[functions] : (uint64_t)setup.duration);
    }
}

// The first instant of a trial must be as likely to be in a step as any later one, however rare and long that step is.
static void random_workloads_start_in_equilibrium(void **state G_GNUC_UNUSED) {
    g_autoptr(Workload) workload = workload_of(
        "steps: [{name: a, time: 'exponential:1ms', repeat: 2}, {name: b, time: 1ms, chance: 50%},"
        " {name: c, every: 1000, steps: [{name: d, time: 'lognormal:1s:2s'}, {name: e, time: 1s, every: 2}]}]");
    static const double SHARES[] = {0.5, 0.125, 0, 0.25, 0.125}; // of a mean pass of 4 ms
    const double trials = 4000;
    g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, (Metric){0}, false, NULL);
    g_autoptr(Cursor) cursor = cursor_new(timeline);
    for (Time time = 0; time <= SECOND; time += SECOND / 2) {
        double seen[G_N_ELEMENTS(SHARES)] = {0};
        for (uint64_t trial = 0; trial < (uint64_t)trials; trial++) {
            cursor_start(cursor, 1, trial, RANDOM_PHASE);
            cursor_advance(cursor, time, NEVER, false);
            seen[timeline->true_label[cursor->segment.activity]] += 1 / trials;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(SHARES); i++)
            assert_near(seen[i], SHARES[i], 4 * sqrt(SHARES[i] * (1 - SHARES[i]) / trials));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_find_the_engines_hits),
                                       cmocka_unit_test(even_samples_on_the_ends_of_steps_are_exact),
                                       cmocka_unit_test(instruction_sets_change_nothing),
                                       cmocka_unit_test(the_step_kernel_finds_the_engines_samples),
                                       cmocka_unit_test(the_walker_follows_the_timeline),
                                       cmocka_unit_test(scaling_time_changes_nothing),
                                       cmocka_unit_test(self_shares_add_up_to_one),
                                       cmocka_unit_test(random_workloads_start_in_equilibrium)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

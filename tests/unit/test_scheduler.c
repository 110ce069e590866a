// The scheduler of threads, against the engine for one thread and against what must add up.
#include "sim/scheduler/event_queue.h"
#include "sim/trial.h"
#include "tests/unit/workloads.h"

enum { MOST_COMPARED = 64 };

typedef struct {
    uint64_t samples, lost, hits[MOST_COMPARED], ticks[MOST_COMPARED];
    size_t functions;
} Outcome;

static Outcome outcome_of(const char *text, const Setup *setup, Callbacks callbacks) {
    g_autoptr(Workload) workload = workload_of(text);
    g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, sampler_metric(&setup->sampler), false, NULL);
    Plan plan;
    require(timeline && plan_outline(timeline, setup, &plan, NULL) && timeline->labels->function_count < MOST_COMPARED);
    plan.method = METHOD_ENGINE;
    g_autoptr(Runner) runner = runner_new(&plan, tally_shape(plan.slots, 1, 0));
    // The second trial, so that anything left over from the first would show.
    require(runner_run(runner, 0, (Callbacks){0}) && runner_run(runner, 1, callbacks));
    Outcome outcome = {runner->tally->samples, runner->lost, .functions = timeline->labels->function_count};
    memcpy(outcome.hits, runner->tally->hits, outcome.functions * sizeof(uint64_t));
    memcpy(outcome.ticks, runner->true_ticks, (outcome.functions + 1) * sizeof(uint64_t));
    return outcome;
}

static void one_thread_finds_what_the_engine_does(G_GNUC_UNUSED void **state) {
    static const Sampler SAMPLERS[] = {
        {.clock = CLOCK_WALL},
        {.clock = CLOCK_WALL, .scope = SCOPE_PROCESS},
        {.clock = CLOCK_WALL, .scope = SCOPE_PROCESS, .round_batch = 8, .skid.first = 77 * MICROSECOND},
        {.clock = CLOCK_WALL, .scope = SCOPE_CPU, .drop_idle = true},
        {.clock = CLOCK_WALL, .tick = 1700 * MICROSECOND},
        {.clock = CLOCK_CPU},
        {.clock = CLOCK_CPU, .scope = SCOPE_CPU},
        {.clock = CLOCK_CPU, .scope = SCOPE_PROCESS, .skid.first = 7 * MICROSECOND},
        {.clock = CLOCK_CPU, .tick = 300 * MICROSECOND},
        {.clock = CLOCK_CPU, .tick = 300 * MICROSECOND, .scope = SCOPE_PROCESS, .accounting = ACCOUNTING_TICKS},
        {.clock = CLOCK_CPU, .tick = 1700 * MICROSECOND, .accounting = ACCOUNTING_TICKS},
    };
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        g_autoptr(GString) steps = g_string_new(seed % 3 ? "" : "period: 7.00001ms, ");
        add_made_up_steps(steps, &random, 2 + random_below(&random, 6), 2, 1009);
        if (seed % 4 == 0)
            g_string_insert(steps, (gssize)steps->len - 1,
                            "{name: safe, time: 2.1ms, uninterruptible: true}, {name: last, time: 3us}");
        g_autofree char *alone = g_strdup_printf("{%s}", steps->str),
                        *threaded = g_strdup_printf("threads: [{%s}]", steps->str);
        Setup setup = {SAMPLERS[seed % G_N_ELEMENTS(SAMPLERS)], .duration = SECOND / 4,
                       .phase = (Time)random_below(&random, SECOND / 10)};
        setup.sampler.type = &FIXED_SAMPLER;
        setup.sampler.period = 997 * MICROSECOND;
        setup.sampler.first = FIRST_PERIOD;
        Outcome engine = outcome_of(alone, &setup, (Callbacks){0}),
                scheduler = outcome_of(threaded, &setup, (Callbacks){0});
        assert_memory_equal(engine.ticks, scheduler.ticks, sizeof engine.ticks);
        // The engine still waits for the tick of a sample that fell due as the window closed.
        int64_t difference = 0;
        for (size_t i = 0; i < engine.functions; i++)
            difference += llabs((int64_t)(engine.hits[i] - scheduler.hits[i]));
        if (difference > (setup.sampler.tick && !setup.sampler.accounting))
            fail_msg("seed %d: %d hits differ in %s", (int)seed, (int)difference, alone);
        assert_true(engine.samples > 0 || engine.ticks[engine.functions] < 10 * MILLISECOND);
    }
}

static const char MIXED[] = "threads: [{count: 3, steps: [{name: a, time: 'exponential:3ms'}, {name: nap, time: "
                            "'exponential:1ms', blocked: true},"
                            "  {name: outer, threads: 2, steps: [{name: b, time: 1ms}, {name: c, time: "
                            "'uniform:0:2ms', threads: 3, fresh: true}]}]},"
                            " {period: 60Hz, steps: [{name: d, time: 4ms}]}]";

enum { MIXED_THREADS = 3 + 1 + 3 * 2 + 3 * 2 * 3 };

typedef struct {
    GArray *edges; // Time, doubled, plus 1 where a thread starts to run
    Time last_end[MIXED_THREADS], running, ready;
} Occupancy;

static void note_span(void *context, const ThreadSpan *span) {
    Occupancy *occupancy = context;
    require(span->thread < MIXED_THREADS && span->begin >= occupancy->last_end[span->thread]);
    occupancy->last_end[span->thread] = span->end;
    occupancy->ready += (span->state == THREAD_READY) * (span->end - span->begin);
    if (span->state != THREAD_RUNNING) return;
    occupancy->running += span->end - span->begin;
    g_array_append_vals(occupancy->edges, (Time[]){2 * span->begin + 1, 2 * span->end}, 2);
}

static int by_time(const void *a, const void *b) {
    return (*(const Time *)a > *(const Time *)b) - (*(const Time *)a < *(const Time *)b);
}

static void threads_never_outnumber_cpus_and_the_truth_is_their_time(G_GNUC_UNUSED void **state) {
    for (uint32_t cpus = 0; cpus <= 5; cpus++) {
        g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Time));
        Occupancy occupancy = {.edges = edges};
        Setup setup = {{&FIXED_SAMPLER, MILLISECOND, .clock = CLOCK_CPU, .scope = SCOPE_PROCESS},
                       SECOND,
                       RANDOM_PHASE,
                       .cpus = cpus};
        Outcome outcome = outcome_of(MIXED, &setup, (Callbacks){.context = &occupancy, .span = note_span});
        g_array_sort(edges, by_time);
        int running = 0, most = 0;
        for (size_t i = 0; i < edges->len; i++) {
            running += g_array_index(edges, Time, i) % 2 ? 1 : -1;
            most = MAX(most, running);
        }
        assert_true(cpus ? most == (int)cpus && occupancy.ready > 0 : most > 5 && occupancy.ready == 0);
        assert_int_equal(outcome.ticks[outcome.functions], occupancy.running);
        assert_near((double)outcome.samples, (double)occupancy.running / MILLISECOND, 1);
    }
}

static void every_sampler_meets_the_same_program(G_GNUC_UNUSED void **state) {
    Setup setup = {{&FIXED_SAMPLER, MILLISECOND, .clock = CLOCK_CPU}, SECOND, RANDOM_PHASE, .cpus = 3};
    Outcome first = outcome_of(MIXED, &setup, (Callbacks){0});
    for (size_t i = 0; i < PRESET_CHOICES.count; i++) {
        setup.sampler = PRESETS[i].sampler;
        if (sampler_sees_waiting(&setup.sampler)) continue;
        setup.sampler.drop_idle = true;
        Outcome other = outcome_of(MIXED, &setup, (Callbacks){0});
        assert_memory_equal(first.ticks, other.ticks, sizeof first.ticks);
    }
}

static void the_queue_gives_the_soonest_and_then_the_lowest(G_GNUC_UNUSED void **state) {
    enum { EVENTS = 37 };
    EventQueue queue = event_queue_new(EVENTS);
    Time times[EVENTS];
    Random random = {1};
    event_queue_empty(&queue);
    for (size_t i = 0; i < EVENTS; i++) times[i] = NEVER;
    for (int turn = 0; turn < 5000; turn++) {
        size_t number = random_below(&random, EVENTS), soonest = 0;
        times[number] = turn % 5 == 4 ? NEVER : (Time)random_below(&random, 20) - 10;
        event_queue_set(&queue, number, times[number]);
        for (size_t i = 0; i < EVENTS; i++) soonest = times[i] < times[soonest] ? i : soonest;
        assert_int_equal(event_queue_first(&queue).number, soonest);
    }
    g_free(queue.nodes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_thread_finds_what_the_engine_does),
        cmocka_unit_test(threads_never_outnumber_cpus_and_the_truth_is_their_time),
        cmocka_unit_test(every_sampler_meets_the_same_program),
        cmocka_unit_test(the_queue_gives_the_soonest_and_then_the_lowest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Each of a machine's mechanisms alone, against what must follow from it.
#include "experiments/simulate/simulate.h"
#include "tests/unit/check.h"
#include "workloads/load.h"

#define LOOP "hot=200us,rest=800us"
#define LOCKED_RMSE 0.4 // sqrt(0.2 * 0.8)

enum { TRIALS = 3000 };

static Setup locked(const Machine *machine) {
    return (Setup){.sampler = {&FIXED_SAMPLER, .period = MILLISECOND},
                   .duration = 100 * MILLISECOND,
                   .phase = RANDOM_PHASE,
                   .machine = machine,
                   .seed = 1};
}

static Interruptions every(Time mean_gap, Distribution length) {
    return (Interruptions){1, {{mean_gap, length}}};
}

typedef struct {
    double samples, lost;
    Figure rmse;
} Outcome;

static Outcome run(const char *steps, Time loop, Setup setup) {
    g_autoptr(Workload) workload = workload_load(&(WorkloadRequest){.source = steps, .loop = loop}, NULL);
    require(workload);
    Study study = study_new(workload, false);
    study.trials = TRIALS;
    study.threads = 1;
    g_autofree Result *result = simulate(&study, &setup, (Progress){0}, NULL);
    require(result);
    study_clear(&study);
    return (Outcome){result->samples, result->lost, result->functions[0].rmse};
}

static void assert_rmse(Outcome outcome, double expected) {
    assert_near(outcome.rmse.value, expected, 4 * outcome.rmse.error);
}

static void an_empty_machine_does_nothing(void **state G_GNUC_UNUSED) {
    for (size_t i = 0; i < SAMPLER_CHOICES.count; i++) {
        Setup setup = locked(NULL);
        setup.sampler.type = SAMPLER_TYPES[i];
        setup.sampler.jitter = 0.3;
        const char *steps = "hot=exponential:2ms,rest=8ms";
        Outcome ideal = run(steps, 0, setup);
        setup.machine = &(Machine){0};
        assert_near(run(steps, 0, setup).rmse.value, ideal.rmse.value, 0);
    }
}

// A preemption of a whole loop or less, all lengths alike, picks the phase afresh. Samples at a distance t then agree
// with probability exp(-t / every), and over x = duration / every, MSE = p (1 - p) 2 (x - 1 + exp(-x)) / x^2.
static void preemptions_shift_the_phase(void **state G_GNUC_UNUSED) {
    Machine machine = {.preemptions = every(25 * MILLISECOND, distribution_of(DISTRIBUTION_UNIFORM, 0, MILLISECOND))};
    Outcome outcome = run(LOOP, 0, locked(&machine));
    double running = 100 / (1 + 0.5 / 25), x = running / 25;
    assert_rmse(outcome, LOCKED_RMSE * sqrt(2 * (x - 1 + exp(-x))) / x);
    assert_near(outcome.samples, running, 4 * 1.3 / sqrt(TRIALS));
    assert_near(outcome.lost, 0, 0);
}

static void a_preemption_keeps_the_lock_where_work_sets_the_pace(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.preemptions = every(10 * MILLISECOND, constant_time(370 * MICROSECOND))});
    setup.pace = PACE_WORK;
    assert_rmse(run(LOOP, 0, setup), LOCKED_RMSE);
}

static void a_preemption_does_not_stop_a_timer_outside_the_program(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.preemptions = every(10 * MILLISECOND, constant_time(370 * MICROSECOND))});
    setup.sampler.drop_idle = true;
    Outcome outcome = run(LOOP, 0, setup);
    assert_rmse(outcome, LOCKED_RMSE);
    assert_near(outcome.lost, 100 * 0.37 / 10.37, 4 * 2 / sqrt(TRIALS));
}

// Three samples fall due in each stall, and one is delivered. It shows where the stall began, so it is hot one time in
// five whatever the lock.
static void stalls_lose_samples_and_keep_the_lock(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.stalls = every(197 * MILLISECOND, constant_time(3 * MILLISECOND))});
    setup.duration = SECOND;
    Outcome outcome = run(LOOP, 0, setup);
    assert_near(outcome.lost, 2 * 5, 4 * 2 * sqrt(5.0 / TRIALS));
    assert_near(outcome.samples + outcome.lost, 1000, 0);
    assert_rmse(outcome, LOCKED_RMSE * (1 - 5.0 / 990));
}

// Interrupts that take 1% slow the loop by as much, so that 100 samples go round it once.
static void brief_stalls_matter_only_where_work_sets_the_pace(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.stalls = every(198 * MICROSECOND, constant_time(2 * MICROSECOND))});
    assert_rmse(run(LOOP, 0, setup), LOCKED_RMSE);
    setup.pace = PACE_WORK;
    assert_true(run(LOOP, 0, setup).rmse.value < LOCKED_RMSE / 10);
}

// A timer that counts 5 us in each sleep meets the busy 1 ms as a shorter period would.
static void sleeps_advance_a_cpu_timer(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.sleep_cost = constant_time(5 * MICROSECOND)}), shorter = locked(NULL);
    setup.sampler.clock = shorter.sampler.clock = CLOCK_CPU;
    shorter.sampler.period = llround(MILLISECOND / 1.005);
    Outcome expected = run(LOOP, 2 * MILLISECOND, shorter);
    assert_true(expected.rmse.value < 0.8 * LOCKED_RMSE);
    assert_rmse(run(LOOP, 2 * MILLISECOND, setup), expected.rmse.value);
}

static void no_timer_beats_the_shortest_period(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.shortest_period = 10 * MICROSECOND});
    setup.duration = MILLISECOND;
    setup.sampler.period = 4 * MICROSECOND;
    assert_near(run(LOOP, 0, setup).samples, 100, 0);
    setup.sampler.period = 10 * MICROSECOND;
    assert_near(run(LOOP, 0, setup).lost, 0, 0);
}

// A sample that cannot come on time comes late, so the mean period holds.
static void rearming_delays_samples_and_loses_none(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.shortest_period = 10 * MICROSECOND, .rearm = constant_time(20 * MICROSECOND)});
    setup.sampler = (Sampler){.type = &POISSON_SAMPLER, .period = 200 * MICROSECOND};
    Outcome outcome = run(LOOP, 0, setup);
    assert_near(outcome.lost, 0, 0);
    assert_near(outcome.samples, 500.5, 4 * sqrt(500.0 / TRIALS));
}

static void rearming_costs_the_program_time(void **state G_GNUC_UNUSED) {
    Setup setup = locked(&(Machine){.rearm = constant_time(10 * MICROSECOND)});
    setup.pace = PACE_WORK;
    assert_rmse(run(LOOP, 0, setup), LOCKED_RMSE);
    setup.sampler.type = &GRID_SAMPLER;
    assert_true(run(LOOP, 0, setup).rmse.value < LOCKED_RMSE / 10);
}

// The samples follow the time on the CPU to within one at each edge of `hot`, of which there are 3 at most.
static void the_truth_can_leave_absences_out(void **state G_GNUC_UNUSED) {
    Machine machine = {.preemptions = every(40 * MILLISECOND, constant_time(10 * MILLISECOND))};
    const char *slow = "hot=50ms,rest=50ms";
    assert_true(run(slow, 0, locked(&machine)).rmse.value > 0.05);
    Setup setup = locked(&machine);
    setup.omits_absences = true;
    assert_true(run(slow, 0, setup).rmse.value < 1.0 / 80);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_machine_does_nothing),
        cmocka_unit_test(preemptions_shift_the_phase),
        cmocka_unit_test(a_preemption_keeps_the_lock_where_work_sets_the_pace),
        cmocka_unit_test(a_preemption_does_not_stop_a_timer_outside_the_program),
        cmocka_unit_test(stalls_lose_samples_and_keep_the_lock),
        cmocka_unit_test(brief_stalls_matter_only_where_work_sets_the_pace),
        cmocka_unit_test(sleeps_advance_a_cpu_timer),
        cmocka_unit_test(no_timer_beats_the_shortest_period),
        cmocka_unit_test(rearming_delays_samples_and_loses_none),
        cmocka_unit_test(rearming_costs_the_program_time),
        cmocka_unit_test(the_truth_can_leave_absences_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

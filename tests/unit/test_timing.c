// A timer that is late, or misses its turns, must not pass for one that cannot lock.
#include "base/random.h"
#include "samples/series.h"
#include "tests/unit/check.h"

#define PERIOD 1e7
enum { CASES = 3000, LONGEST = 1000 };

typedef enum { KEEPS_GRID, SKIPS_OVERRUNS, CATCHES_UP, SLEEPS, LATE_TIMERS } LateTimer;

static double exponential(Random *random) {
    return -log(random_uniform(random));
}

static double between(Random *random, double least, double most) {
    return least * pow(most / least, random_uniform(random));
}

// Some or all of its turns are late, and some or none give no sample.
static void draw_late_times(Random *random, LateTimer timer, Series *series) {
    double late_share = timer == KEEPS_GRID ? 1 : fmin(between(random, 0.05, 2), 1);
    double lateness = PERIOD * between(random, 0.01, timer == KEEPS_GRID ? 0.25 : 3);
    double kept = fmin(between(random, 0.05, 10), 1), due = 0, now = 0;
    for (size_t i = 0; i < series->length;) {
        due = timer == SLEEPS           ? now + PERIOD
              : timer == SKIPS_OVERRUNS ? PERIOD * (floor(now / PERIOD) + 1)
                                        : due + PERIOD;
        now = fmax(due + (random_uniform(random) < late_share ? lateness * exponential(random) : 0), now + 1000);
        if (random_uniform(random) < kept) series->times_ns[i++] = now;
    }
}

static void a_late_timer_is_never_randomised(G_GNUC_UNUSED void **state) {
    size_t safe[LATE_TIMERS][2] = {0}, total = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Random random = random_stream(seed, 0, STREAM_TIMER);
        Series series = {(size_t)between(&random, 33, LONGEST), .times_ns = (double[LONGEST]){0}};
        draw_late_times(&random, seed % LATE_TIMERS, &series);
        for (int stated = 0; stated <= 1; stated++) {
            Timing timing = infer_timing(&series, stated * PERIOD);
            safe[seed % LATE_TIMERS][stated] += timing_is_randomised(&timing);
            total += timing_is_randomised(&timing);
        }
    }
    for (int i = 0; i < LATE_TIMERS && total; i++)
        print_error("timer %d: %zu without its period, %zu with it\n", i, safe[i][0], safe[i][1]);
    assert_int_equal(total, 0);
}

static void a_sleep_with_long_delays_is_no_grid(G_GNUC_UNUSED void **state) {
    Random random = {1};
    Series series = {LONGEST, .times_ns = (double[LONGEST]){0}};
    for (size_t i = 1; i < LONGEST; i++)
        series.times_ns[i] = series.times_ns[i - 1] + PERIOD * (1 + 0.1 * exponential(&random) + 3 * (i % 5 == 0));
    assert_int_not_equal(infer_timing(&series, 0).rule, TIMING_GRID);
}

// Each test that it applies turns down one true series in 1,000, so 6 of 600 would be far beyond chance.
static void randomised_timers_are_still_known(G_GNUC_UNUSED void **state) {
    size_t missed = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        Random random = random_stream(seed, 0, STREAM_TIMER);
        Series series = {(size_t)between(&random, 260, LONGEST), .times_ns = (double[LONGEST]){0}};
        double sum = 0;
        for (size_t i = 0; i < series.length; i++)
            series.times_ns[i] =
                PERIOD * (seed % 2 ? sum += exponential(&random) : (double)i + random_uniform(&random));
        Timing timing = infer_timing(&series, PERIOD);
        missed += !timing_is_randomised(&timing) || timing.rule != (seed % 2 ? TIMING_POISSON : TIMING_GRID);
    }
    assert_in_range(missed, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_timer_is_never_randomised),
        cmocka_unit_test(a_sleep_with_long_delays_is_no_grid),
        cmocka_unit_test(randomised_timers_are_still_known),
    };
    return cmocka_run_group_tests_name("timing", tests, NULL, NULL);
}

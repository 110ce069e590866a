// Reading a recording, on ones with a planted truth. Only the test of a counter's rate needs perf_event_open.
#include "hardware/attribution.h"
#include "hardware/cpu_sets.h"
#include "hardware/survey.h"
#include "tests/unit/check.h"
#include "workloads/load.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <unistd.h>

#define US MICROSECOND

static void add_pause(Recording *recording, Time begin, Time back, Time end, bool slept) {
    g_array_append_vals(recording->pauses, &(Pause){begin * US, back * US, end * US, slept}, 1);
}

static void add_sample(Recording *recording, Time time, uint64_t address, Time due) {
    g_array_append_vals(recording->samples, &(Sample){time * US, address, due == NEVER ? NEVER : due * US, 0}, 1);
}

static void add_off_cpu(Recording *recording, Time begin, Time end) {
    g_array_append_vals(recording->off_cpu, &(Span){begin * US, end * US}, 1);
}

static void samples_go_by_address_and_are_checked_against_the_log(void **state G_GNUC_UNUSED) {
    g_autoptr(Workload) workload = workload_load(&(WorkloadRequest){.source = "hot=200us,rest=800us"}, NULL);
    g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, (Metric){0}, false, NULL);
    g_autoptr(Player) player = player_new(timeline, PIECE_PER_LABEL, NULL);
    if (!player) skip();
    require(player);
    g_autoptr(Recording) recording = recording_new();
    Played steps[] = {{0, 200 * US, 0}, {202 * US, 1000 * US, 1}, {1000 * US, 1200 * US, 0}};
    g_array_append_vals(recording->steps, steps, G_N_ELEMENTS(steps));
    add_pause(recording, 500, 510, 520, false);
    uint64_t hot = code_address(player->code, 0) + 9, rest = code_address(player->code, 1), elsewhere = hot - 10;
    add_sample(recording, 100, hot, NEVER);
    add_sample(recording, 201, elsewhere, NEVER); // between steps
    add_sample(recording, 207, hot, NEVER);       // skids by 7 us
    add_sample(recording, 505, rest, NEVER);
    add_sample(recording, 515, elsewhere, NEVER); // while the recorder works
    add_sample(recording, 700, elsewhere, NEVER); // the log knows better
    add_sample(recording, 997, hot, NEVER);       // 3 us early

    g_autoptr(Tally) tally = tally_new(timeline->labels, (Timing){.period_ns = 1}, tally_shape(7, 1, 7));
    g_autoptr(GArray) skids = g_array_new(false, false, sizeof(double));
    Attribution attribution = {.skids = skids};
    attribute_samples(player, recording, tally, &attribution);
    assert_int_equal(tally->hits[0], 3);
    assert_int_equal(tally->hits[1], 1);
    assert_int_equal(attribution.samples, 5);
    assert_int_equal(attribution.agreed, 2);
    require(skids->len == 2);
    assert_near(g_array_index(skids, double, 0), 7e-6, 1e-12);
    assert_near(g_array_index(skids, double, 1), -3e-6, 1e-12);
}

static void assert_kind(const struct InterruptionKind *kind, Time every, Time length) {
    assert_int_equal(kind->every, every);
    assert_int_equal(kind->length.first, length * US);
}

static void pauses_are_told_apart(void **state G_GNUC_UNUSED) {
    g_autoptr(Recording) recording = recording_new();
    add_pause(recording, 1002, 1010, 1013, false);
    add_sample(recording, 1005, 0, 1000);
    add_pause(recording, 2004, 2016, 2021, false);
    add_sample(recording, 2010, 0, 2000);
    add_pause(recording, 3000, 7020, 7020, false);
    add_off_cpu(recording, 3010, 7010);
    add_pause(recording, 8000, 8010, 8010, false);
    add_pause(recording, 9000, 9500, 9500, false); // a stall, although a sample ends it
    add_sample(recording, 9495, 0, 9100);
    recording->on_cpu = SECOND + (11 + 17 + 20 + 10 + 500) * US;

    g_autoptr(Survey) survey = survey_new();
    Machine machine = {0};
    survey_add(survey, recording);
    survey_fit_sampling(survey, &machine);
    survey_fit_disturbances(survey, &machine);
    assert_int_equal(machine.cost.first, 10 * US);
    assert_int_equal(machine.lateness.first, 3 * US);
    assert_int_equal(machine.rearm.first, 4 * US);
    assert_int_equal(survey_setbacks(survey).preemptions, 1);
    assert_kind(&machine.preemptions.kinds[0], SECOND, 4000);
    assert_int_equal(survey_setbacks(survey).stalled, 500 * US);
    assert_int_equal(machine.stalls.count, 2);
    assert_kind(&machine.stalls.kinds[0], SECOND / 2, 15);
    assert_kind(&machine.stalls.kinds[1], SECOND, 500);
}

// Each sleep is off the CPU for 500 us of its 506, and the timer misses only 497.
static void a_sleep_costs_what_the_timer_counts(void **state G_GNUC_UNUSED) {
    g_autoptr(Recording) recording = recording_new();
    recording->repeating_period = MILLISECOND;
    for (Time time = 0; time < 15000; time += 1497) {
        add_sample(recording, time, 0, NEVER);
        add_pause(recording, time + 100, time + 606, time + 606, true);
        add_off_cpu(recording, time + 103, time + 603);
    }
    g_autoptr(Survey) survey = survey_new();
    Machine machine = {0};
    survey_add(survey, recording);
    survey_fit_disturbances(survey, &machine);
    assert_int_equal(machine.sleep_cost.first, 9 * US);
    assert_int_equal(survey_setbacks(survey).preemptions, 0);
}

enum { RING_WORDS = 16 };

typedef struct {
    struct perf_event_mmap_page page;
    uint64_t words[RING_WORDS];
} Ring;

static void write_record(Ring *ring, uint32_t type, uint16_t misc, const uint64_t *body, size_t words) {
    union {
        struct perf_event_header header;
        uint64_t word;
    } first = {{type, misc, (uint16_t)(8 * (words + 1))}};
    for (size_t i = 0; i <= words; i++, ring->page.data_head += 8)
        ring->words[ring->page.data_head / 8 % RING_WORDS] = i ? body[i - 1] : first.word;
}

static void assert_next(PerfEvent *event, RecordKind kind, uint64_t nanoseconds, uint64_t value) {
    Record record;
    require(perf_event_next(event, &record));
    assert_int_equal(record.kind, kind);
    assert_int_equal(record.nanoseconds, nanoseconds);
    assert_int_equal(record.value, value);
    assert_false(perf_event_next(event, &record));
}

static void records_are_read_round_the_ring(void **state G_GNUC_UNUSED) {
    Ring ring = {.page = {.data_offset = offsetof(Ring, words), .data_size = sizeof ring.words}};
    PerfEvent event = {.ring = &ring.page};
    // A round is an odd number of words, so each record meets the ring's end at every offset.
    for (int round = 0; round < RING_WORDS; round++) {
        write_record(&ring, PERF_RECORD_SAMPLE, 0, (uint64_t[]){0xabc, 10}, 2);
        assert_next(&event, RECORD_SAMPLE, 10, 0xabc);
        write_record(&ring, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, (uint64_t[]){11}, 1);
        assert_next(&event, RECORD_LEFT_CPU, 11, 0);
        write_record(&ring, PERF_RECORD_UNTHROTTLE, 0, (uint64_t[]){12, 1, 1, 12}, 4);
        write_record(&ring, PERF_RECORD_SWITCH, 0, (uint64_t[]){13}, 1);
        assert_next(&event, RECORD_BACK_ON_CPU, 13, 0);
        write_record(&ring, PERF_RECORD_LOST, 0, (uint64_t[]){1, 7, 14}, 3);
        assert_next(&event, RECORD_LOST, 14, 7);
        write_record(&ring, PERF_RECORD_THROTTLE, 0, (uint64_t[]){15, 1, 1, 15}, 4);
        assert_next(&event, RECORD_THROTTLED, 15, 0);
    }
    assert_false(event.was_full);
    for (int i = 0; i < RING_WORDS / 3; i++) write_record(&ring, PERF_RECORD_SAMPLE, 0, (uint64_t[]){0xabc, 16}, 2);
    assert_true(perf_event_next(&event, &(Record){0}) && event.was_full);
}

// A clock, passed off as a counter of unknown rate, takes the path that cycles would.
static void a_counter_is_aimed_by_its_measured_rate(void **state G_GNUC_UNUSED) {
    EventSpec counter = {&(EventType){"counter", false, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
                         .precise = false};
    PerfEvent *allowed = perf_event_new(counter, 1000000, NULL);
    if (!allowed) skip();
    perf_event_free(allowed);
    Setup setup = {.sampler = {&FIXED_SAMPLER, .period = 377 * US}, .duration = 100 * MILLISECOND, .pace = PACE_WORK};
    g_autoptr(Workload) workload = workload_load(&(WorkloadRequest){.source = "spin=1s"}, NULL);
    g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, sampler_metric(&setup.sampler), false, NULL);
    g_autoptr(Player) player = player_new(timeline, PIECE_PER_LABEL, NULL);
    g_autoptr(Recording) recording = recording_new();
    require(player && record_run(player, &setup, counter, 0, recording, (Progress){0}, NULL));
    assert_int_equal(recording->repeating_period, 0);
    assert_in_range(recording->samples->len, 0.8 * 100000 / 377, recording->slots + 1);
}

static void an_unscheduled_counter_says_why(void **state G_GNUC_UNUSED) {
    PerfEvent empty = {.descriptors = {open("/dev/null", O_RDONLY | O_CLOEXEC)}};
    errno = ENOENT;
    assert_false(perf_event_count(&empty, &(uint64_t){0}));
    assert_int_equal(errno, EBUSY);
    close(empty.descriptors[0]);
}

static void a_thread_keeps_to_the_big_cores(void **state G_GNUC_UNUSED) {
    cpu_set_t before;
    sched_getaffinity(0, sizeof before, &before);
    uint32_t all = usable_cpus();
    int own = sched_getcpu();
    g_autofree char *path = NULL, *list = g_strdup_printf("5000-5003,%d-%d,6000\n", own, own);
    close(g_file_open_tmp(NULL, &path, NULL));
    g_file_set_contents(path, "5000-5003\n", -1, NULL);
    assert_false(keep_to_listed_cpus(path));
    assert_true(keep_to_listed_cpus("/no/such/file") && usable_cpus() == all);
    g_file_set_contents(path, list, -1, NULL);
    assert_true(keep_to_listed_cpus(path) && usable_cpus() == 1 && sched_getcpu() == own);
    sched_setaffinity(0, sizeof before, &before);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_go_by_address_and_are_checked_against_the_log),
        cmocka_unit_test(pauses_are_told_apart),
        cmocka_unit_test(a_sleep_costs_what_the_timer_counts),
        cmocka_unit_test(records_are_read_round_the_ring),
        cmocka_unit_test(an_unscheduled_counter_says_why),
        cmocka_unit_test(a_thread_keeps_to_the_big_cores),
        cmocka_unit_test(a_counter_is_aimed_by_its_measured_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "hardware/perf_event.h"

#include "hardware/cpu_sets.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The ring is drained after every record, so it can be far below an ordinary user's allowance of locked memory.
enum { RING_BYTES = 32 << 10, LONGEST_RECORD = 40 };

const EventType EVENT_TYPES[] = {
    {"cpu-clock", true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cycles", false, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
};
const Choices EVENT_CHOICES = CHOICES(EVENT_TYPES);

static int open_event(EventSpec spec, uint64_t period, bool tells_switches) {
    struct perf_event_attr attributes = {.type = spec.type->type,
                                         .size = sizeof attributes,
                                         .config = spec.type->config,
                                         .sample_period = period,
                                         .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
                                         .disabled = true,
                                         .pinned = true, // never multiplexed
                                         .exclude_kernel = true,
                                         .exclude_hv = true,
                                         .precise_ip = spec.precise ? 2 : 0,
                                         .sample_id_all = true,
                                         .context_switch = tells_switches && !spec.whole_cpu,
                                         .use_clockid = true,
                                         .clockid = CLOCK_MONOTONIC};
    return (int)syscall(SYS_perf_event_open, &attributes, spec.whole_cpu ? -1 : 0, spec.whole_cpu ? spec.cpu : -1, -1,
                        PERF_FLAG_FD_CLOEXEC);
}

int perf_event_open_bare(EventSpec spec, uint64_t period) {
    return open_event(spec, period, false);
}

bool perf_event_may_sample_kernel(void) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE, .size = sizeof attributes, .disabled = true};
    int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor >= 0 && close(descriptor) == 0;
}

static bool explain_denial(int cause, GError **error) {
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL);
    if (text && g_ascii_strtoll(text, NULL, 10) > 2 && cause == EACCES)
        return fail_run(error,
                        "perf_event_open is denied: kernel.perf_event_paranoid is %s. Allow it with: sudo sysctl "
                        "kernel.perf_event_paranoid=2",
                        g_strstrip(text));
    return fail_run(error,
                    "perf_event_open is denied (%s), most likely by a container's seccomp filter or a security module. "
                    "Run on the host with kernel.perf_event_paranoid at 2 or less, or give the container the call "
                    "(docker run --cap-add PERFMON)",
                    g_strerror(cause));
}

static bool explain_refusal(EventSpec spec, uint64_t period, int cause, GError **error) {
    if (cause == EACCES && spec.whole_cpu)
        return fail_run(
            error, "--timer cpu: sampling a whole CPU needs CAP_PERFMON, or: sudo sysctl kernel.perf_event_paranoid=0");
    if (cause == EACCES || cause == EPERM) return explain_denial(cause, error);
    bool unsupported = cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP || cause == EINVAL;
    if (cause == ENOSYS || (unsupported && spec.type->is_clock))
        return fail_run(error,
                        "perf_event_open is missing here (%s). It needs Linux 4.3 or later with CONFIG_PERF_EVENTS, "
                        "and no sandbox or emulator in between; simprof simulate works without it",
                        g_strerror(cause));
    if (!unsupported) return fail_run(error, "perf_event_open failed: %s", g_strerror(cause));
    int plain = spec.precise ? open_event((EventSpec){.type = spec.type}, period, true) : -1;
    if (plain >= 0) {
        close(plain);
        return fail_run(error, "--precise: this CPU cannot sample one thread's %s without skid; leave it out",
                        spec.type->name);
    }
    return fail_run(error,
                    "--perf-event %s: this machine has no hardware counter (PMU) that can sample, as is usual in a "
                    "virtual machine. Use cpu-clock or task-clock",
                    spec.type->name);
}

static bool map_ring(PerfEvent *event, GError **error) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    event->mapped_bytes = page + MAX(page, RING_BYTES);
    void *ring =
        mmap(NULL, event->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, event->descriptors[0], 0);
    if (ring == MAP_FAILED)
        return fail_run(error,
                        "cannot map perf's ring buffer: %s. Stop other profilers, or raise kernel.perf_event_mlock_kb",
                        g_strerror(errno));
    event->ring = ring;
    event->ring->data_tail = 0; // takes the page fault now, not during a run
    return true;
}

// The kernel accepts these requests, and then does something else.
static bool prepare_counter(EventSpec spec, GError **error) {
#ifdef __aarch64__
    if (spec.precise)
        return fail_run(error, "--precise: Arm's counters would ignore it, and skid as ever; leave it out");
#endif
    // On a hybrid CPU a plain hardware event belongs to the big cores, and counts nothing on the others.
    return keep_to_listed_cpus("/sys/bus/event_source/devices/cpu_core/cpus") ||
           fail_run(
               error,
               "--perf-event %s counts only on this CPU's big cores, and simprof may use none of them; use cpu-clock",
               spec.type->name);
}

bool perf_event_add_timer(PerfEvent *event, EventSpec spec, uint64_t period, GError **error) {
    if (!spec.type->is_clock && !prepare_counter(spec, error)) return false;
    int descriptor = open_event(spec, period, event->timers == 0);
    if (descriptor < 0) return explain_refusal(spec, period, errno, error);
    event->periods[event->timers] = period;
    event->descriptors[event->timers++] = descriptor;
    if (event->timers == 1) return map_ring(event, error);
    return ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, event->descriptors[0]) == 0 ||
           fail_run(error, "the kernel refused to join perf's timers: %s", g_strerror(errno));
}

PerfEvent *perf_event_new(EventSpec spec, uint64_t period, GError **error) {
    g_autoptr(PerfEvent) event = g_new0(PerfEvent, 1);
    return perf_event_add_timer(event, spec, period, error) ? g_steal_pointer(&event) : NULL;
}

void perf_event_free(PerfEvent *event) {
    if (!event) return;
    if (event->ring) munmap(event->ring, event->mapped_bytes);
    for (size_t i = 0; i < event->timers; i++) close(event->descriptors[i]);
    g_free(event);
}

bool perf_event_enable(PerfEvent *event, size_t timer, bool enabled) {
    return ioctl(event->descriptors[timer], enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
}

bool perf_event_rearm(PerfEvent *event, uint64_t period) {
    return ioctl(event->descriptors[0], PERF_EVENT_IOC_PERIOD, &period) == 0;
}

bool perf_event_count(PerfEvent *event, uint64_t *count) {
    ssize_t length = read(event->descriptors[0], count, sizeof *count);
    // A pinned event that found no free counter reads as empty, with no errno.
    if (length == 0) errno = EBUSY;
    return length == sizeof *count;
}

// Records are made of aligned words, so one may wrap round the ring's end but a word never does.
static uint64_t word_at(const PerfEvent *event, uint64_t position) {
    const struct perf_event_mmap_page *ring = event->ring;
    return *(const uint64_t *)((const char *)ring + ring->data_offset + position % ring->data_size);
}

// With sample_id_all, every record but a sample ends with its time. A sample is its address, time and period.
static bool decode(const PerfEvent *event, uint64_t at, struct perf_event_header header, Record *record) {
    *record = (Record){.nanoseconds = word_at(event, at + header.size - 8)};
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        *record = (Record){RECORD_SAMPLE, word_at(event, at + 16), word_at(event, at + 8), 0};
        for (size_t i = 1; i < event->timers; i++)
            if (event->periods[i] == word_at(event, at + 24)) record->timer = i;
        return true;
    case PERF_RECORD_SWITCH:
        record->kind = header.misc & PERF_RECORD_MISC_SWITCH_OUT ? RECORD_LEFT_CPU : RECORD_BACK_ON_CPU;
        return true;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        record->kind = RECORD_LOST;
        record->value = word_at(event, at + header.size - 16);
        return true;
    case PERF_RECORD_THROTTLE:
        record->kind = RECORD_THROTTLED;
        return true;
    default:
        return false;
    }
}

bool perf_event_next(PerfEvent *event, Record *record) {
    struct perf_event_mmap_page *ring = event->ring;
    for (uint64_t head; (head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) != ring->data_tail;) {
        event->was_full |= head - ring->data_tail + LONGEST_RECORD >= ring->data_size;
        struct perf_event_header header;
        uint64_t at = ring->data_tail, first = word_at(event, at);
        memcpy(&header, &first, sizeof header);
        bool known = decode(event, at, header, record);
        __atomic_store_n(&ring->data_tail, at + header.size, __ATOMIC_RELEASE);
        if (known) return true;
    }
    return false;
}

const void *perf_event_head(const PerfEvent *event) {
    return &event->ring->data_head;
}

uint64_t perf_event_tail(const PerfEvent *event) {
    return event->ring->data_tail;
}

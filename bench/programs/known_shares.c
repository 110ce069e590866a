// Real programs that know their own profile. Each prints, as JSON, the seconds of CPU time in `early`, in `late`, and
// in all; and its speed, in turns of their loops for each second of the wall clock.
//
//     known_shares loop PASS_US PERCENT SECONDS    early, then late, to deadlines on the wall clock
//     known_shares beat PASS_US PERCENT SECONDS    the same, with early's part drawn anew each pass, with that mean
//     known_shares phases EARLY_US LATE_US COUNT   each for so much CPU time, COUNT times over
//     known_shares threads EARLY_US LATE_US COUNT  the same, each time in a new thread
//     known_shares forks EARLY_US LATE_US COUNT    the same, each time in a new process
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// A longer step between two readings of the counter was spent off the CPU.
#define LONGEST_STEP_S 50e-6
#define FOREVER INT64_MAX

enum { EARLY, LATE };

static int64_t *spent, wanted[2], longest_step; // in counts; forks share `spent`
static int64_t turns;
static double counts_per_second;

// A call to the system's clock would take samples away from the function that made it.
static inline __attribute__((always_inline)) int64_t counter(void) {
#ifdef __x86_64__
    return (int64_t)__builtin_ia32_rdtsc();
#else
    int64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

static inline __attribute__((always_inline)) void spin(int which, int64_t deadline, int64_t most) {
    int64_t used = 0, own_turns = 0;
    for (int64_t last = counter(), now; last < deadline && used < most; last = now) {
        now = counter();
        own_turns++;
        used += now - last < longest_step ? now - last : 0;
    }
    spent[which] += used;
    turns += own_turns;
}

void early(int64_t deadline, int64_t most), late(int64_t deadline, int64_t most);

__attribute__((noinline)) void early(int64_t deadline, int64_t most) {
    spin(EARLY, deadline, most);
}

__attribute__((noinline)) void late(int64_t deadline, int64_t most) {
    spin(LATE, deadline, most);
}

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void calibrate(void) {
    double seconds[2];
    int64_t counts[2];
    for (int i = 0; i < 2; i++) {
        usleep(30000 * i);
        // The first readings after a sleep are slow.
        for (int warm = 0; warm < 10; warm++) seconds[i] = seconds_on(CLOCK_MONOTONIC), counts[i] = counter();
    }
    counts_per_second = (double)(counts[1] - counts[0]) / (seconds[1] - seconds[0]);
    longest_step = (int64_t)(LONGEST_STEP_S * counts_per_second);
}

static void keep_to_deadlines(double pass_s, double share, double seconds, bool is_random) {
    srand48(counter());
    double pass = pass_s * counts_per_second, due = (double)counter() - pass * drand48();
    for (long passes = (long)(seconds / pass_s); passes > 0; passes--) {
        early((int64_t)(due + pass * share * (is_random ? 2 * drand48() : 1)), FOREVER);
        late((int64_t)(due += pass), FOREVER);
    }
}

static void *run_phases(void *unused) {
    early(FOREVER, wanted[EARLY]);
    late(FOREVER, wanted[LATE]);
    return unused;
}

static void run_task(const char *kind) {
    pthread_t thread;
    if (strcmp(kind, "phases") == 0) {
        run_phases(NULL);
    } else if (strcmp(kind, "threads") == 0) {
        if (pthread_create(&thread, NULL, run_phases, NULL) == 0) pthread_join(thread, NULL);
    } else if (fork() == 0) {
        run_phases(NULL);
        _exit(EXIT_SUCCESS);
    } else {
        wait(NULL);
    }
}

static double seconds_in(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

int main(int count, char **words) {
    if (count != 5) return EXIT_FAILURE;
    spent = mmap(NULL, 2 * sizeof *spent, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double first = strtod(words[2], NULL), second = strtod(words[3], NULL), third = strtod(words[4], NULL);
    calibrate();
    wanted[EARLY] = (int64_t)(1e-6 * first * counts_per_second);
    wanted[LATE] = (int64_t)(1e-6 * second * counts_per_second);
    double start = seconds_on(CLOCK_MONOTONIC);
    bool beats = strcmp(words[1], "beat") == 0;
    if (beats || strcmp(words[1], "loop") == 0)
        keep_to_deadlines(1e-6 * first, second / 100, third, beats);
    else
        for (long left = (long)third; left > 0; left--) run_task(words[1]);
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    printf("{\"early\": %.6f, \"late\": %.6f, \"all\": %.6f, \"speed\": %.0f}\n",
           (double)spent[EARLY] / counts_per_second, (double)spent[LATE] / counts_per_second,
           seconds_on(CLOCK_PROCESS_CPUTIME_ID) + seconds_in(children.ru_utime) + seconds_in(children.ru_stime),
           (double)turns / (seconds_on(CLOCK_MONOTONIC) - start));
    return EXIT_SUCCESS;
}

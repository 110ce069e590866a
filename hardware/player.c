#include "hardware/player.h"

#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

// Far above a turn of the spin loop or a change of step, and below any interrupt worth noting.
#define LONGEST_STRIDE MICROSECOND
// Seldom, since drawing a progress bar disturbs the run.
#define REPORTED_EVERY (SECOND / 2)

typedef struct {
    Spin spin; // first, so that the end of a call list can find the rest
    Player *player;
    Pace pace;
    Companion *companion;
    Time step_begin, uncounted; // of the step being played
    Time lag;     // behind the timeline: from waking late, and from interruptions where work sets the pace
    Time delay;   // the part of the lag that is from interruptions
    Time overrun; // and of that, the part since the pass began
    Time nap;
} Playback;

static const Activity *activity_of(const Player *player, uint32_t activity) {
    return workload_activity(player->timeline->workload, activity);
}

// Ends the call list of a step that sleeps, so that its stack is there for a wall-clock profiler to see.
static void take_nap(Spin *spin, G_GNUC_UNUSED const Call *callees) {
    Time nap = ((Playback *)spin)->nap;
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){nap / SECOND, nap % SECOND / NANOSECOND}, NULL);
}

static void list_calls(Player *player, uint32_t activity, Pieces pieces) {
    const Stacks *stacks = player->timeline->workload->stacks;
    size_t first = player->first_call[activity] = player->calls->len;
    if (pieces == PIECE_PER_LABEL) {
        Call call = code_call(player->code, MIN(player->timeline->true_label[activity], player->code->count - 1));
        g_array_append_val(player->calls, call);
    }
    for (Stack stack = activity_of(player, activity)->stack;
         pieces == PIECE_PER_FUNCTION && stack != STACK_EMPTY && player->calls->len - first < MOST_PLAYED_FRAMES;
         stack = stacks_caller(stacks, stack)) {
        Call call = code_call(player->code, stacks_top(stacks, stack));
        g_array_insert_val(player->calls, first, call);
    }
    g_array_append_vals(player->calls, &(Call){NULL}, 1);
}

Player *player_new(const IndexedTimeline *timeline, Pieces pieces, GError **error) {
    // A last piece plays whatever has no label.
    size_t count =
        pieces == PIECE_PER_LABEL ? timeline->labels->count + 1 : stacks_function_count(timeline->workload->stacks);
    Code *code = code_new(count, error);
    if (!code) return NULL;
    size_t activities = timeline->workload->activities->len;
    Player *player = g_new(Player, 1);
    *player = (Player){.timeline = timeline,
                       .sleeps = pieces == PIECE_PER_FUNCTION || timeline->counter.clock == CLOCK_CPU,
                       .code = code,
                       .watch = stopwatch_new(),
                       .cursor = workload_has_threads(timeline->workload) ? NULL : cursor_new(timeline),
                       .calls = g_array_new(false, false, sizeof(Call)),
                       .first_call = g_new(size_t, activities),
                       .spent = g_new0(Time, activities)};
    for (uint32_t activity = 0; activity < activities; activity++) list_calls(player, activity, pieces);
    // By default the kernel may end any sleep 50 us late.
    prctl(PR_SET_TIMERSLACK, 1);
    return player;
}

void player_free(Player *player) {
    if (!player) return;
    code_free(player->code);
    cursor_free(player->cursor);
    g_array_unref(player->calls);
    g_free(player->first_call);
    g_free(player->spent);
    g_free(player);
}

static Time time_now(const Playback *run) {
    return stopwatch_time(&run->player->watch, run->spin.now);
}

static Call *calls_of(const Player *player, uint32_t activity) {
    return &g_array_index(player->calls, Call, player->first_call[activity]);
}

// Lets the companion work, and returns the length of the whole pause.
static Time end_pause(Playback *run, bool slept) {
    Pause pause = {MAX(stopwatch_time(&run->player->watch, run->spin.before), 0), time_now(run), 0, slept};
    if (run->companion) run->spin.seen = run->companion->attend(run->companion);
    run->spin.now = counter_now();
    pause.end = time_now(run);
    if (run->companion) g_array_append_val(run->companion->pauses, pause);
    return pause.end - pause.begin;
}

static void note_interruption(Playback *run) {
    Time length = end_pause(run, false);
    if (length >= SHORTEST_ABSENCE) run->player->absent += length;
    if (length >= SHORTEST_ABSENCE || run->pace == PACE_WORK) run->uncounted += length;
    if (run->pace == PACE_WORK) {
        run->lag += length;
        run->delay += length;
        run->overrun += length;
    }
}

static bool was_interrupted(const Spin *spin) {
    return spin->now - spin->before > spin->longest_stride;
}

static void spin_until(Playback *run, uint32_t activity, Time deadline) {
    const Call *calls = calls_of(run->player, activity);
    bool looks_first = run->companion && run->companion->next_look < deadline;
    run->spin.deadline = stopwatch_count(&run->player->watch, looks_first ? run->companion->next_look : deadline);
    calls->piece(&run->spin, calls + 1);
    if (looks_first || run->spin.now < run->spin.deadline || was_interrupted(&run->spin)) note_interruption(run);
}

static void sleep_for(Playback *run, uint32_t activity, Time length) {
    Call *calls = calls_of(run->player, activity), *last = calls;
    while (last->piece) last++;
    run->nap = MAX(length, SHORTEST_SLEEP);
    run->spin.before = run->spin.now;
    last->piece = take_nap;
    calls->piece(&run->spin, calls + 1);
    last->piece = NULL;
    run->spin.now = counter_now();
    end_pause(run, true);
}

// Plays a step up to `end` on the timeline, or for a while if that is far off. Returns whether it is through.
static bool play_some(Playback *run, const Segment *segment, Time end) {
    Time now = time_now(run);
    if (now >= end + run->lag) return true;
    bool may_sleep = run->player->sleeps && activity_of(run->player, segment->activity)->blocked;
    if (!may_sleep || segment->end - segment->begin < SHORTEST_SLEEP) {
        spin_until(run, segment->activity, MIN(end + run->lag, now + REPORTED_EVERY));
        return time_now(run) >= end + run->lag;
    }
    // Waking late must not rob the next step, so it is this sleep that makes up for the last one.
    sleep_for(run, segment->activity, MIN(end + run->delay - now, REPORTED_EVERY));
    run->lag = MAX(time_now(run) - end, run->delay);
    return time_now(run) >= end + run->delay;
}

static void absorb_overrun(Playback *run, const Segment *wait) {
    Time change = segment_absorb_overrun(wait, run->player->timeline->workload->period, run->overrun);
    run->delay += change;
    run->lag += change;
    run->overrun = 0;
}

// Finding the next step is the player's own time, which after a sleep can be microseconds.
static void begin_step(Playback *run) {
    run->spin.before = run->spin.now;
    run->spin.now = counter_now();
    if (was_interrupted(&run->spin)) note_interruption(run);
    run->step_begin = time_now(run);
    run->uncounted = 0;
}

static void end_step(Playback *run, uint32_t activity) {
    Played step = {run->step_begin, time_now(run), activity};
    run->player->spent[activity] += step.end - step.begin - run->uncounted;
    run->player->length = step.end;
    if (run->companion) g_array_append_val(run->companion->steps, step);
}

static void wait_for_start(Playback *run) {
    do {
        if (run->companion) run->spin.seen = run->companion->attend(run->companion);
    } while (stopwatch_now(&run->player->watch) < 0);
    // If the start was missed, the first step finds a pause.
    run->spin.now = run->player->watch.zero.count;
}

uint64_t player_longest_stride(const Player *player) {
    return (uint64_t)(LONGEST_STRIDE / player->watch.tick) + 1;
}

void player_prepare(Player *player, const Setup *setup, uint64_t trial) {
    memset(player->spent, 0, player->timeline->workload->activities->len * sizeof(Time));
    player->absent = 0;
    cursor_start(player->cursor, setup->seed, trial, setup->phase);
}

bool player_play(Player *player, const Setup *setup, Companion *companion, Progress progress, GError **error) {
    static const uint64_t UNCHANGING = 0;
    Playback run = {.spin = {.longest_stride = player_longest_stride(player),
                             .watched = companion ? companion->watched : &UNCHANGING},
                    .player = player,
                    .pace = setup->pace,
                    .companion = companion};
    Cursor *cursor = player->cursor;
    wait_for_start(&run);
    for (Time next_report = REPORTED_EVERY; cursor->segment.begin < setup->duration; cursor_next(cursor)) {
        if (cursor_activity(cursor)->ends_pass) absorb_overrun(&run, &cursor->segment);
        begin_step(&run);
        for (bool through = false; !through;) {
            through = play_some(&run, &cursor->segment, MIN(cursor->segment.end, setup->duration));
            if (time_now(&run) < next_report) continue;
            next_report = time_now(&run) + REPORTED_EVERY;
            double done = fmin(1, (double)(time_now(&run) - run.lag) / (double)setup->duration);
            if (!progress_report(progress, done)) return fail_cancelled(error);
        }
        end_step(&run, cursor->segment.activity);
    }
    return progress_report(progress, 1) || fail_cancelled(error);
}

void player_true_shares(const Player *player, double *shares) {
    const IndexedTimeline *timeline = player->timeline;
    size_t functions = timeline->labels->function_count;
    g_autofree uint64_t *ticks = g_new0(uint64_t, functions + 1);
    for (uint32_t activity = 0; activity < timeline->workload->activities->len; activity++)
        timeline_credit(timeline, activity, player->spent[activity], ticks);
    for (size_t function = 0; function < functions; function++)
        shares[function] = (double)ticks[function] / (double)ticks[functions];
}

void player_planned_ticks(const Player *player, const Setup *setup, uint64_t trial, uint64_t *ticks) {
    cursor_start(player->cursor, setup->seed, trial, setup->phase);
    cursor_advance(player->cursor, setup->duration, NEVER, false);
    cursor_true_ticks(player->cursor, setup->duration, ticks);
}

Time player_counted_time(const Player *player) {
    const IndexedTimeline *timeline = player->timeline;
    Time counted = 0, uncounted = 0;
    for (uint32_t activity = 0; activity < timeline->workload->activities->len; activity++)
        *(timeline->true_label[activity] == LABEL_NONE ? &uncounted : &counted) += player->spent[activity];
    return workload_has_threads(timeline->workload) ? counted : player->length - player->absent - uncounted;
}

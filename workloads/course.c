#include "workloads/course.h"

#include "base/arithmetic.h"
#include "workloads/loops.h"

#include <string.h>

enum { CLOSEST_CHECKPOINTS = 8 };
#define SPARE_CHECKPOINT_WORDS (1 << 19)

static bool find_event(const Workload *workload, const char *name, size_t *event, GError **error) {
    if (workload->event_names->len == 0)
        return fail_input(error, "--event: no step of this workload has events; add, say, `events: {%s: 100}`", name);
    Choices names = {workload->event_names->pdata, workload->event_names->len, sizeof(char *)};
    return choose(&names, "event", name, event, error) || fail_within(error, "--event: ");
}

static void label_activities(Course *course, bool hide_blocked, bool inclusive) {
    const Workload *workload = course->workload;
    size_t count = workload->activities->len;
    g_autofree bool *visible = g_new0(bool, stacks_count(workload->stacks));
    for (size_t i = 0; i < count; i++) {
        const Activity *activity = workload_activity(workload, i);
        if (!hide_blocked || !activity->blocked) visible[activity->stack] = visible[activity->blamed] = true;
    }
    course->labels = labels_new(workload->stacks, visible, inclusive);
    course->true_label = g_new(Label, count);
    course->sample_label = g_new(Label, count);
    for (size_t i = 0; i < count; i++) {
        const Activity *activity = workload_activity(workload, i);
        bool hidden = hide_blocked && activity->blocked;
        course->true_label[i] = hidden ? LABEL_NONE : course->labels->of_stack[activity->stack];
        course->sample_label[i] = hidden ? LABEL_NONE : course->labels->of_stack[activity->blamed];
        course->hides_idle |= hidden;
    }
}

static void credit_mean_ticks(Course *course, uint32_t activity, double ticks) {
    const Labels *labels = course->labels;
    Label label = course->true_label[activity];
    course->mean_ticks += ticks;
    if (label == LABEL_NONE) return;
    course->counted_ticks += ticks;
    for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++)
        course->long_run_shares[labels->credited[i]] += ticks;
}

static void survey_ticks(Course *course) {
    const Workload *workload = course->workload;
    course->long_run_shares = g_new0(double, course->labels->function_count + 1);
    for (size_t i = 0; i < workload->activities->len && course->counter.clock != CLOCK_EVENT; i++)
        if (counter_ticks(course->counter, workload_activity(workload, i), 1))
            credit_mean_ticks(course, i, workload->mean_time[i]);
    for (size_t i = 0; i < workload->steps->len && course->counter.clock == CLOCK_EVENT; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (step->steps) continue;
        const Activity *activity = workload_activity(workload, step->activity);
        credit_mean_ticks(course, step->activity,
                          step->mean_runs * (double)counter_ticks(course->counter, activity, activity->run_time));
    }
    for (size_t i = 0; i < course->labels->function_count; i++) course->long_run_shares[i] /= course->counted_ticks;
}

static void index_timeline(Course *course) {
    const Timeline *timeline = &course->workload->timeline;
    size_t count = timeline->ends->len, width = course->labels->function_count + 1;
    course->activities = &g_array_index(timeline->activities, uint32_t, 0);
    course->times = guide_new(&g_array_index(timeline->ends, Time, 0), count);
    course->tick_ends = g_new(Time, count);
    // A checkpoint costs a word a function. Beyond the spare words, this keeps their memory to a word a segment.
    course->checkpoint_stride = MAX(count * width / (count + SPARE_CHECKPOINT_WORDS), CLOSEST_CHECKPOINTS);
    course->checkpoints = g_new(uint64_t, (count / course->checkpoint_stride + 1) * width);
    course->cycle_ticks = g_new0(uint64_t, width);
    Time total = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % course->checkpoint_stride == 0)
            memcpy(course->checkpoints + i / course->checkpoint_stride * width, course->cycle_ticks,
                   width * sizeof(uint64_t));
        Time ticks = counter_ticks(course->counter, workload_activity(course->workload, course->activities[i]),
                                   course->times.ends[i] - guide_begin(&course->times, i));
        course_credit(course, course->activities[i], ticks, course->cycle_ticks);
        course->tick_ends[i] = total += ticks;
    }
    course->ticks = guide_new(course->tick_ends, count);
}

static bool plan(Course *course, const Sampler *sampler, bool inclusive, GError **error) {
    const Workload *workload = course->workload;
    if (sampler->clock == CLOCK_EVENT && !find_event(workload, sampler->event, &course->counter.event, error))
        return false;
    if (inclusive && !labels_check_frames(workload->stacks, NULL, error)) return false;
    label_activities(course, sampler->clock == CLOCK_CPU || sampler->drop_idle, inclusive);
    survey_ticks(course);
    if (course->counted_ticks == 0)
        return sampler->clock == CLOCK_EVENT
                   ? fail_input(error, "--event: no step of this workload makes any %s", sampler->event)
                   : fail_input(error, "this workload is always blocked; use --clock wall and --idle keep");
    double passes =
        workload_has_timeline(workload) ? (double)workload->cycle_passes : workload->longest_pass / workload->mean_pass;
    if (sampler->clock == CLOCK_EVENT && course->mean_ticks * passes > (double)LONGEST_TIME)
        return fail_input(error, "--event: one cycle of this workload makes over %s events",
                          count_text((double)LONGEST_TIME / EVENT).text);
    if (workload_has_timeline(workload)) index_timeline(course);
    if (workload_is_trace(workload)) course->rhythm = trace_rhythm(workload);
    return true;
}

Course *course_new(const Workload *workload, const Sampler *sampler, bool inclusive, GError **error) {
    g_autoptr(Course) course = g_new0(Course, 1);
    course->workload = workload;
    course->counter.clock = sampler->clock;
    return plan(course, sampler, inclusive, error) ? g_steal_pointer(&course) : NULL;
}

void course_free(Course *course) {
    if (!course) return;
    labels_free(course->labels);
    g_free(course->long_run_shares);
    g_free(course->true_label);
    g_free(course->sample_label);
    guide_clear(&course->times);
    guide_clear(&course->ticks);
    g_free(course->tick_ends);
    g_free(course->checkpoints);
    g_free(course->cycle_ticks);
    g_free(course);
}

bool course_is_shared(const Sampler *a, const Sampler *b) {
    return a->clock == b->clock && a->drop_idle == b->drop_idle && g_strcmp0(a->event, b->event) == 0;
}

Time course_ticks_at(const Course *course, Time time) {
    if (course->counter.clock == CLOCK_WALL) return time;
    Time cycle = guide_length(&course->times), position = time % cycle;
    Segment segment = course_segment(course, guide_find(&course->times, position));
    return time / cycle * guide_length(&course->ticks) + segment_ticks_at(&segment, position);
}

// Adds the ticks of whole segments, times `sign`. Unsigned sums wrap, so the order does not matter.
static void add_segments(const Course *shared, size_t first, size_t end, uint64_t sign, uint64_t *restrict ticks) {
    const Course course = *shared; // a copy, which the compiler knows that no store can change
    const Labels labels = *course.labels;
    uint64_t total = 0, begin = guide_begin(&course.ticks, first);
    for (size_t i = first; i < end; begin = course.tick_ends[i++]) {
        Label label = course.true_label[course.activities[i]];
        if (label == LABEL_NONE) continue;
        labels_credit(&labels, label, sign * (course.tick_ends[i] - begin), ticks);
        total += course.tick_ends[i] - begin;
    }
    ticks[labels.function_count] += sign * total;
}

// Starts `ticks` at so many whole cycles, and what lies between two checkpoints.
WIDE_LOOPS static void set_between(const Course *course, uint64_t cycles, size_t from, size_t to, uint64_t *ticks) {
    size_t width = course->labels->function_count + 1;
    const uint64_t *cycle = course->cycle_ticks, *first = course->checkpoints + from * width,
                   *last = course->checkpoints + to * width;
#pragma omp simd
    for (size_t i = 0; i < width; i++) ticks[i] = cycles * cycle[i] + last[i] - first[i];
}

// Adds the ticks from the start of segment `first` up to `position`, which is in segment `last`.
static void add_up_to(const Course *course, size_t first, size_t last, Time position, uint64_t sign, uint64_t *ticks) {
    add_segments(course, first, last, sign, ticks);
    Segment segment = course_segment(course, last);
    course_credit(course, segment.activity, sign * (segment_ticks_at(&segment, position) - segment.ticks_begin), ticks);
}

void course_true_ticks(const Course *course, Time start, Time duration, uint64_t *ticks) {
    const uint64_t plus = 1, minus = -plus;
    Time cycle = guide_length(&course->times), from = start % cycle, to = (from + duration) % cycle;
    size_t first = guide_find(&course->times, from), last = guide_find(&course->times, to),
           stride = course->checkpoint_stride;
    set_between(course, (from + duration) / cycle, first / stride, last / stride, ticks);
    if (from == to) return;
    add_up_to(course, first - first % stride, first, from, minus, ticks);
    add_up_to(course, last - last % stride, last, to, plus, ticks);
}

#include "cli/pages/recording.h"

#include "hardware/profilers.h"

#include <math.h>
#include <string.h>

const char *timing_name(const Timing *timing) {
    static const char *const NAMES[] = {[TIMING_FIXED] = "fixed",
                                        [TIMING_JITTER] = "jitter",
                                        [TIMING_GRID] = "grid",
                                        [TIMING_POISSON] = "poisson",
                                        [TIMING_STAGGERED] = "staggered"};
    return NAMES[timing->rule];
}

void put_recording(json_object *object, const Analysis *analysis) {
    const Profile *profile = analysis->profile;
    put_text(object, "file", profile->name);
    put_text(object, "event", profile->event);
    put_count(object, "samples", (uint64_t)profile->total.samples);
    put_number(object, "effective_samples", analysis->effective_samples);
    put_number(object, "duration_s", analysis->duration_s);
    put_number(object, "rate_hz", profile->total.samples / analysis->duration_s);
    put_number(object, "period_s", analysis->timing.period_ns > 0 ? analysis->timing.period_ns / 1e9 : NAN);
    put_text(object, "timing", timing_name(&analysis->timing));
    put_text(object, "lockstep", analysis->suspected ? "suspected" : analysis->has_order ? "none" : "unknown");
    put_number(object, "cpu_time_s", profile->cpu_time_ns > 0 ? profile->cpu_time_ns / 1e9 : NAN);
    put_number(object, "unseen", analysis->shortfall.unseen);
    put_text(object, "profiler", profile->profiler);
    put_text(object, "known_bias", known_bias(analysis));
}

const char *known_bias(const Analysis *analysis) {
    const Profile *profile = analysis->profile;
    // perf was measured with clock events alone, and a known CPU time makes the intervals allow for what it misses.
    bool is_perf = profile->profiler && g_str_has_prefix(profile->profiler, "perf");
    if (is_perf && (!profile->event || !strstr(profile->event, "-clock") || profile->cpu_time_ns > 0)) return NULL;
    // JFR's other events have samplers of their own.
    if (g_strcmp0(profile->event, "jdk.NativeMethodSample") == 0) return NULL;
    const RealProfiler *profiler = real_profiler_named(profile->profiler);
    return profiler ? profiler->bias : NULL;
}

ShortText seconds_text(double seconds) {
    if (seconds <= to_seconds(LONGEST_TIME)) return time_text(llround(seconds * SECOND));
    ShortText out;
    g_snprintf(out.text, sizeof out.text, "%.24s days", count_text(seconds / to_seconds(24 * HOUR)).text);
    return out;
}

ShortText points_text(double fraction) {
    ShortText out, number = factor_text(100 * fraction);
    g_snprintf(out.text, sizeof out.text, "%.24s point%s", number.text, strcmp(number.text, "1") == 0 ? "" : "s");
    return out;
}

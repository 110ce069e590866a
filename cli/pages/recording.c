#include "cli/pages/recording.h"

#include <math.h>
#include <string.h>

void put_recording(json_object *object, const Analysis *analysis) {
    static const char *const VERDICTS[] = {
        [LOCKSTEP_UNKNOWN] = "unknown", [LOCKSTEP_NONE] = "none", [LOCKSTEP_SUSPECTED] = "suspected"};
    const Profile *profile = analysis->profile;
    const Lockstep *lockstep = &analysis->lockstep;
    put_text(object, "file", profile->name);
    put_text(object, "event", profile->event);
    put_count(object, "samples", (uint64_t)profile->total.samples);
    put_number(object, "effective_samples", analysis->effective_samples);
    put_number(object, "duration_s", analysis->duration_s);
    put_number(object, "rate_hz", profile->total.samples / analysis->duration_s);
    put_number(object, "period_s", lockstep->pace.gap_ns > 0 ? lockstep->pace.gap_ns / 1e9 : NAN);
    put_text(object, "lockstep", VERDICTS[lockstep->verdict]);
}

ShortText samples_text(double samples) {
    ShortText out;
    g_snprintf(out.text, sizeof out.text, "%.24s sample%s", count_text(samples).text, round(samples) == 1 ? "" : "s");
    return out;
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

ShortText second_rate_text(const Lockstep *lockstep) {
    // The golden ratio is the furthest from any simple fraction.
    ShortText out = {"at about 0.62 times the rate"};
    if (lockstep->pace.gap_ns > 0)
        g_snprintf(out.text, sizeof out.text, "at %.0f Hz", lockstep_second_rate_hz(lockstep->pace.gap_ns));
    return out;
}

#include "experiments/compare/gate.h"

static bool is_gated(const Comparison *comparison, const Difference *difference) {
    return difference->watched || !comparison->has_watched;
}

static bool fails(const Comparison *comparison, const Difference *difference, GateRule rule) {
    return is_gated(comparison, difference) && difference->change.changed &&
           (rule == GATE_ON_CHANGE || (rule == GATE_ON_GROWTH && difference->change.ratio > 1));
}

// A share near 100%, such as main's with all that it calls, has no room to grow.
static double size_before(const Comparison *comparison, const Difference *difference) {
    double share = difference->shares[SIDE_BEFORE];
    return comparison->measure == MEASURE_TIME ? difference->times_s[SIDE_BEFORE] : fmin(share, 1 - share);
}

static bool is_larger(const Comparison *comparison, const Difference *difference, const Difference *than) {
    // Of two functions that share a whole profile, the larger is the one to name.
    double excess = size_before(comparison, difference) / size_before(comparison, than) - 1;
    return fabs(excess) < 1e-9 ? difference->shares[SIDE_BEFORE] > than->shares[SIDE_BEFORE] : excess > 0;
}

Gate gate_check(const Comparison *comparison, GateRule rule) {
    Gate gate = {.rule = rule, .largest = difference_at(comparison, 0)};
    if (fails(comparison, &comparison->total, rule)) gate.cause = &comparison->total;
    for (size_t i = 0; i < comparison->differences->len; i++) {
        const Difference *difference = difference_at(comparison, i);
        if (!gate.cause && fails(comparison, difference, rule)) gate.cause = difference;
        if (is_gated(comparison, difference) && is_larger(comparison, difference, gate.largest))
            gate.largest = difference;
    }
    gate.detectable_ratio = comparison_detectable_ratio(comparison, gate.largest, comparison->threshold);
    // The threshold is the user's choice, and no weakness of the recordings.
    if (gate.cause) {
        gate.verdict = GATE_FAILED;
    } else if (rule != GATE_OFF && !(comparison_detectable_ratio(comparison, gate.largest, 0) <= GATE_RATIO)) {
        gate.verdict = GATE_TOO_WEAK;
        gate.runs_needed = comparison_runs_needed(comparison, gate.largest, GATE_RATIO);
    }
    return gate;
}

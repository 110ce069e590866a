// An exact binomial test for each of the F functions, with Bonferroni's correction. With n samples, a true share p and
// a tolerance d, a count contradicts the truth if it is below the quantile a / 2F of Binomial(n, p - d), or above the
// quantile 1 - a / 2F of Binomial(n, p + d). So a profiler that is as good as independent samples fails with a chance
// of at most a. The margin is not widened for a lock, since that is among the faults to be caught.
#include "experiments/audit/expect.h"

#include "estimators/shares.h"
#include "hardware/emit.h"

#include <gsl/gsl_cdf.h>

// A runtime's own work may take up to this share of the samples.
#define MOST_ELSEWHERE 0.5

enum { UNLISTED = -1, IDLE = -2 };

Matches *matches_new(const Truth *truth) {
    Matches *matches = g_malloc0(sizeof(Matches) + truth->functions->len * sizeof(Mass));
    matches->count = truth->functions->len;
    return matches;
}

// Profilers write hot as main.hot, Workload.hot, Workload::hot or "hot (workload.py)".
static int find_function(GHashTable *listed, bool emitted, const char *name) {
    const char *place = strstr(name, " (");
    g_autofree char *bare = place ? g_strndup(name, (size_t)(place - name)) : g_strdup(name);
    const char *last = bare + strlen(bare);
    while (last > bare && !strchr(".:", last[-1])) last--;
    for (const char *const *form = (const char *const[]){name, bare, last, NULL}; *form; form++)
        if (g_hash_table_contains(listed, *form)) return GPOINTER_TO_INT(g_hash_table_lookup(listed, *form));
    // An emitted program's truth leaves out only the functions that wait.
    bool waits = emitted && g_str_has_prefix(last, SYMBOL_PREFIX);
    return waits || function_is_idle(name) ? IDLE : UNLISTED;
}

// By the profile's function: its place in the truth, UNLISTED or IDLE. The caller frees it.
static int *find_functions(const Truth *truth, const Stacks *stacks) {
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < truth->functions->len; i++) {
        const TrueShare *function = truth_function(truth, i);
        g_hash_table_insert(listed, function->symbol ? function->symbol : function->name, GINT_TO_POINTER(i));
        if (function_is_idle(function->name)) g_hash_table_insert(listed, function->name, GINT_TO_POINTER(i));
    }
    int *places = g_new(int, stacks_function_count(stacks));
    for (Function function = 0; function < stacks_function_count(stacks); function++)
        places[function] = find_function(listed, truth_function(truth, 0)->symbol, stacks_name(stacks, function));
    return places;
}

// A sample in a clock call or a library belongs to the listed function that called it. Where the truth lists only some
// functions, a callee may be one of the others, so only the top counts.
static int owner_of(const Truth *truth, const Stacks *stacks, const int *places, Stack stack) {
    for (; stack != STACK_EMPTY; stack = stacks_caller(stacks, stack)) {
        int place = places[stacks_top(stacks, stack)];
        if (place != UNLISTED || !(truth->complete || truth->inclusive)) return place;
    }
    return UNLISTED;
}

void matches_add(Matches *matches, const Truth *truth, const Profile *profile) {
    const Stacks *stacks = profile->stacks;
    g_autofree int *places = find_functions(truth, stacks);
    g_autofree Stack *credited_in = g_new0(Stack, matches->count);
    double most_elsewhere = 0;
    for (Stack stack = 1; stack < profile->whole_masses->len; stack++) {
        Mass mass = g_array_index(profile->whole_masses, Mass, stack);
        int owner = mass.samples > 0 ? owner_of(truth, stacks, places, stack) : IDLE;
        if (owner == IDLE) continue;
        mass_add(owner == UNLISTED && truth->complete ? &matches->elsewhere : &matches->counted, mass);
        if (owner == UNLISTED && mass.samples > most_elsewhere) {
            most_elsewhere = mass.samples;
            matches->chief_elsewhere = stacks_name(stacks, stacks_top(stacks, stack));
        }
        if (owner >= 0 && !truth->inclusive) mass_add(&matches->functions[owner], mass);
        for (Stack frame = stack; truth->inclusive && frame != STACK_EMPTY; frame = stacks_caller(stacks, frame)) {
            int place = places[stacks_top(stacks, frame)];
            if (place < 0 || credited_in[place] == stack) continue;
            credited_in[place] = stack;
            mass_add(&matches->functions[place], mass);
        }
    }
}

// The largest count k with P(X < k) <= risk. P(X < k) is the upper tail at p of Beta(k, n - k + 1).
static double least_count(double samples, double p, double risk) {
    if (p <= 0) return 0;
    // The beta's series does not converge at such sizes, and is not needed.
    if (samples * p * (1 - p) > 1e5)
        return floor(samples * p - gsl_cdf_ugaussian_Qinv(risk) * sqrt(samples * p * (1 - p)));
    double low = 0, high = samples;
    while (low < high) {
        double middle = ceil((low + high) / 2);
        if (gsl_cdf_beta_Q(p, middle, samples - middle + 1) <= risk)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Check *check_matches(const Matches *matches, const Truth *truth, Standard standard) {
    Check *check = g_malloc0(sizeof(Check) + matches->count * sizeof(ShareCheck));
    double samples = matches->counted.samples > 0 ? round(effective_samples(matches->counted)) : 0;
    double risk = standard.false_alarms / 2 / (double)(matches->count + 1), furthest = -INFINITY;
    const double rounding = 1e-9;
    for (size_t i = 0; i < matches->count; i++) {
        double p = truth_function(truth, i)->share, share = matches->functions[i].weight / matches->counted.weight;
        Interval allowed = {0, 1};
        if (samples > 0)
            allowed = (Interval){least_count(samples, p - standard.tolerance, risk) / samples,
                                 1 - least_count(samples, 1 - p - standard.tolerance, risk) / samples};
        double beyond = fmax(allowed.low - share, share - allowed.high);
        check->functions[i] = (ShareCheck){share, allowed, beyond > rounding};
        check->margin = fmax(check->margin, fmax(p - allowed.low, allowed.high - p));
        if (beyond <= furthest + rounding || isnan(beyond)) continue;
        furthest = beyond;
        check->worst = i;
    }
    double all = matches->counted.samples + matches->elsewhere.samples;
    check->outcome = matches->counted.samples < least_count(all, 1 - MOST_ELSEWHERE, risk) ? EXPECT_ELSEWHERE
                     : furthest > rounding                                                 ? EXPECT_CONTRADICTED
                     : samples == 0 || check->margin > standard.precision                  ? EXPECT_TOO_SHORT
                                                                                           : EXPECT_CONSISTENT;
    return check;
}

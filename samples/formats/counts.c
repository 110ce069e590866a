#include "samples/formats/counts.h"

#include "base/arithmetic.h"
#include "base/units.h"

enum { SMALL_NUMBER = 500 };

static void note_number(Counts *counts, double number) {
    counts->stacks++;
    counts->total += number;
    counts->small_stacks += number < SMALL_NUMBER;
    counts->fractional |= number != floor(number);
    counts->divisor = greatest_common_divisor((uint64_t)number, counts->divisor);
    for (size_t i = 0; i < counts->distinct_count; i++)
        if (counts->distinct[i] == number) return;
    if (counts->distinct_count < MOST_DISTINCT) counts->distinct[counts->distinct_count++] = number;
}

// The smaller the common factor, the more distinct numbers must share it. A few round numbers are likelier typed by
// hand than multiples of a period.
static bool share_a_period(const Counts *counts, double total) {
    uint64_t divisor = counts->divisor;
    size_t distinct = counts->distinct_count;
    return (divisor >= 100000 && total > 1e6) || (divisor >= 100 && distinct == MOST_DISTINCT) ||
           (divisor >= 1000 && (distinct >= 5 || (distinct >= 2 && divisor % 500 != 0)));
}

// Real counts of many deep stacks always have a tail of rare ones, and a long recording has many stacks.
static bool are_too_big(const Counts *counts, double total) {
    bool lacks_tail =
        counts->stacks >= 30 && counts->frames >= 5 * counts->stacks && counts->small_stacks < counts->stacks / 4;
    return lacks_tail || (total >= 1e7 && total >= 1e5 * (double)counts->stacks);
}

static bool check_counts(Builder *builder, const Counts *counts, GError **error) {
    double total = counts->total, divisor = (double)counts->divisor;
    g_autofree char *sign =
        counts->are_times               ? g_strdup("the file says so, and gives no period, which --rate would")
        : counts->fractional            ? g_strdup("some are fractions")
        : share_a_period(counts, total) ? g_strdup_printf("all are multiples of %s, which would make %.0f samples",
                                                          count_text(divisor).text, total / divisor)
        : are_too_big(counts, total)    ? g_strdup_printf("%zu stacks total %s", counts->stacks, count_text(total).text)
                                        : NULL;
    if (sign)
        return fail_input(error,
                          "%s: its numbers look like periods or times, not counts of samples (%s). Give the number of "
                          "samples with --samples N, or give the recording that it was made from",
                          builder->profile->name, sign);
    if (divisor > 1 && counts->distinct_count == MOST_DISTINCT)
        builder_warn(builder, "every number is a multiple of %.0f; if they are not counts of samples, give --samples N",
                     divisor);
    return true;
}

bool counts_add(Counts *counts, Builder *builder, CallPath path, double number, const Thread *thread, GError **error) {
    if (number == 0) return true;
    note_number(counts, number);
    return builder_add_mass(builder, path, (Mass){number, number, number}, thread, error);
}

bool counts_finish(const Counts *counts, Builder *builder, GError **error) {
    Profile *profile = builder->profile;
    profile->counts_exact = false;
    if (counts->stacks == 0) return true;
    // This is of the whole file, with the threads that are left out.
    double whole = (double)builder->request->samples;
    if (whole == 0 && counts->are_times && builder->request->period_ns > 0)
        whole = fmax(round(counts->total / builder->request->period_ns), 1);
    if (whole == 0) return check_counts(builder, counts, error);
    double samples = whole;
    if (builder->request->tid || builder->request->pids)
        samples *= (profile->total.weight + profile->left_out.weight) / counts->total;
    builder_scale_to(builder, samples);
    if (counts->are_times) profile->period_ns = counts->total / whole;
    return true;
}

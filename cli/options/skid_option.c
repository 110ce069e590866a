#include "cli/options/skid_option.h"

#include <string.h>

enum { MOST_SKID = 1000000 };

// `unit` is singular, and may be written in the plural.
static bool parse_amount_in(const char *unit, const char *text, Time *amount, GError **error) {
    const char *written = strstr(text, unit), *rest = written ? written + strlen(unit) : "";
    g_autofree char *number = written ? g_strndup(text, written - text) : g_strdup(text);
    uint64_t count;
    if (!parse_count(number, &count, NULL) || count > MOST_SKID || (count && !written) || rest[*rest == 's'])
        return fail_input(error, "'%s' should be a whole number of %ss up to %s, such as 9%ss", text, unit,
                          count_text(MOST_SKID).text, unit);
    *amount = (Time)count;
    return true;
}

static bool parse_instructions(const char *text, Time *amount, GError **error) {
    return parse_amount_in("instruction", text, amount, error);
}

static bool parse_cycles(const char *text, Time *amount, GError **error) {
    return parse_amount_in("cycle", text, amount, error);
}

bool parse_skid(const char *text, Skid *skid, GError **error) {
    skid->in_loop_units = strstr(text, "instruction") || strstr(text, "cycle");
    if (strstr(text, "instruction"))
        return parse_distribution_with(parse_instructions, text, &skid->instructions, error);
    return skid->in_loop_units ? parse_distribution_with(parse_cycles, text, &skid->delay, error)
                               : parse_distribution(text, &skid->delay, error);
}

bool skid_time(const Skid *skid, const Workload *workload, Distribution *time, GError **error) {
    Time unit = skid->in_loop_units ? workload->cpu_cycle : 1;
    *time = distribution_of(skid->delay.kind, skid->delay.first * unit, skid->delay.second * unit);
    return unit || fail_input(error, "--skid: instructions and cycles need a loop of instructions, such as --workload "
                                     "pointer-chase; here, give a time such as 50ns");
}

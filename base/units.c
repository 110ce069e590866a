#include "base/units.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Time size; // for a rate, the period at 1 of it
} Unit;

// Places in TIME_UNITS, which ends with other spellings that are only read.
enum { SECONDS_UNIT = 4, PRINTED_TIME_UNITS = 7 };
static const Unit TIME_UNITS[] = {
    {"ps", 1},   {"ns", NANOSECOND},  {"us", MICROSECOND}, {"ms", MILLISECOND}, {"s", SECOND}, {"min", 60 * SECOND},
    {"h", HOUR}, {"µs", MICROSECOND}, {"μs", MICROSECOND}, // the micro sign, and the Greek letter
};
static const Unit RATE_UNITS[] = {{"Hz", SECOND}, {"kHz", MILLISECOND}, {"MHz", MICROSECOND}, {"GHz", NANOSECOND},
                                  {"hz", SECOND}, {"khz", MILLISECOND}, {"KHz", MILLISECOND}, {"HZ", SECOND}};

typedef struct {
    long double amount; // wide enough for every picosecond of the longest time
    char unit[8];
} Quantity;

// Also passes over the no-break spaces that word processors put before a unit.
static const char *past_spaces(const char *text) {
    while (*text && g_unichar_isspace(g_utf8_get_char_validated(text, -1))) text = g_utf8_next_char(text);
    return text;
}

static bool parse_quantity(const char *text, const char *example, Quantity *quantity, GError **error) {
    const char *start = past_spaces(text);
    char *end;
    quantity->amount = strtold(start, &end);
    if (end == start || end > start + strspn(start, "0123456789.eE+-") || !isfinite(quantity->amount))
        return fail_input(error, "'%s' is not a value such as %s", text, example);
    if (quantity->amount < 0) return fail_input(error, "'%s' is negative; write a value such as %s", text, example);
    if (end[0] == ',' && g_ascii_isdigit(end[1]))
        return fail_input(error, "'%s' has a comma; write decimals with a point, and thousands without a mark", text);
    g_strlcpy(quantity->unit, past_spaces(end), sizeof quantity->unit);
    g_strchomp(quantity->unit);
    return true;
}

static Time unit_size(const Unit *units, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(units[i].name, name) == 0) return units[i].size;
    return 0;
}

static bool round_time(const char *text, long double exact, Time *time, GError **error) {
    if (exact > LONGEST_TIME) return fail_input(error, "'%s' is over the longest time, 240h", text);
    *time = llroundl(exact);
    if (*time == 0 && exact > 0) return fail_input(error, "'%s' is under the shortest time, 1ps", text);
    return true;
}

static bool parse_time_or_rate(const char *text, bool rates, Time *time, GError **error) {
    Quantity given;
    if (!parse_quantity(text, rates ? "1ms or 997Hz" : "200us or 10s", &given, error)) return false;
    if (rates && given.amount == 0) return fail_input(error, "'%s' must be above zero, such as 1ms or 997Hz", text);
    if (!*given.unit && given.amount != 0)
        return fail_input(error, "'%s' needs a unit: write %sus, %sms or %s%s", text, text, text, text,
                          rates ? "Hz" : "s");
    Time size = *given.unit ? unit_size(TIME_UNITS, G_N_ELEMENTS(TIME_UNITS), given.unit) : 1;
    if (size) return round_time(text, given.amount * size, time, error);
    size = rates ? unit_size(RATE_UNITS, G_N_ELEMENTS(RATE_UNITS), given.unit) : 0;
    if (size) return round_time(text, size / given.amount, time, error);
    return fail_input(error, "'%s' has an unknown unit; use ps, ns, us, ms, s, min%s", text,
                      rates ? ", h, Hz, kHz or MHz" : " or h");
}

bool parse_time(const char *text, Time *time, GError **error) {
    return parse_time_or_rate(text, false, time, error);
}

bool parse_period(const char *text, Time *period, GError **error) {
    return parse_time_or_rate(text, true, period, error);
}

bool parse_fraction(const char *text, double *fraction, GError **error) {
    Quantity given;
    if (!parse_quantity(text, "5%", &given, error)) return false;
    if (!*given.unit && given.amount > 1) return fail_input(error, "'%s' needs a unit: write %s%%", text, text);
    if (!*given.unit && given.amount > 0)
        return fail_input(error, "'%s' could mean two things: write %Lg%% or %s%%", text, given.amount * 100, text);
    if ((*given.unit && strcmp(given.unit, "%") != 0) || given.amount > 1e9)
        return fail_input(error, "'%s' is not a percentage such as 5%%", text);
    *fraction = (double)(given.amount / 100);
    return true;
}

bool parse_number(const char *text, double *number, GError **error) {
    Quantity given;
    if (!parse_quantity(text, "100", &given, error)) return false;
    if (*given.unit || given.amount > 1e18) return fail_input(error, "'%s' is not a plain number up to 1e18", text);
    *number = (double)given.amount;
    return true;
}

bool parse_count(const char *text, uint64_t *count, GError **error) {
    Quantity given;
    if (!parse_quantity(text, "100", &given, error)) return false;
    if (*given.unit || given.amount != floorl(given.amount) || given.amount > UINT64_MAX)
        return fail_input(error, "'%s' is not a whole number such as 100", text);
    *count = (uint64_t)given.amount;
    return true;
}

// `number` to so many decimals, less the zeros at the end, then the unit.
static ShortText trimmed_text(long double number, int decimals, const char *space, const char *unit) {
    ShortText out;
    g_snprintf(out.text, sizeof out.text, "%.*Lf", MAX(decimals, 1), decimals > 0 ? number : roundl(number));
    size_t length = strlen(out.text);
    while (out.text[length - 1] == '0') length--;
    if (out.text[length - 1] == '.') length--;
    g_snprintf(out.text + length, sizeof out.text - length, "%s%s", space, unit);
    return out;
}

static int decimals_for(double number, int digits) {
    return number == 0 || !isfinite(number) ? 0 : digits - 1 - (int)floor(log10(fabs(number)));
}

// The largest that fits; minutes and hours must fit twice, so that 90 s stays in seconds.
static const Unit *unit_for(Time time) {
    const Unit *unit = TIME_UNITS;
    while (unit + 1 < TIME_UNITS + PRINTED_TIME_UNITS && llabs(time) >= unit[1].size * (unit->size < SECOND ? 1 : 2))
        unit++;
    return time ? unit : &TIME_UNITS[SECONDS_UNIT];
}

ShortText time_text(Time time) {
    const Unit *unit = unit_for(time + time / 20000); // as it will be rounded
    double amount = (double)time / (double)unit->size;
    return trimmed_text(amount, decimals_for(amount, 4), " ", unit->name);
}

ShortText time_option_text(Time time) {
    const Unit *unit = unit_for(time);
    while (unit->size > SECOND && time % unit->size) unit--;
    return trimmed_text((long double)time / unit->size, 12, "", unit->name);
}

ShortText rate_text(Time period) {
    const Unit *unit = RATE_UNITS;
    while (unit->size > NANOSECOND && period <= unit[1].size) unit++;
    double amount = (double)unit->size / (double)period;
    return trimmed_text(amount, decimals_for(amount, 4), " ", unit->name);
}

ShortText percent_text(double fraction) {
    // Just short of 100% must not read as all of it.
    int decimals = fraction > 0.99 && fraction < 1 ? decimals_for(100 * (1 - fraction), 1)
                                                   : decimals_for(100 * fraction, fabs(fraction) < 0.01 ? 2 : 3);
    return trimmed_text(100 * fraction, MIN(decimals, 7), "", "%");
}

ShortText count_text(double count) {
    ShortText digits, out = {{0}};
    bool huge = !(fabs(count) < 1e15);
    g_snprintf(digits.text, sizeof digits.text, huge ? "%.2g" : "%.0f", count);
    if (huge) return digits;
    char *next = out.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *next++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0) *next++ = ',';
    }
    return out;
}

ShortText factor_text(double factor) {
    return fabs(factor) < 10 ? trimmed_text(factor, MIN(decimals_for(factor, 2), 4), "", "") : count_text(factor);
}

// Folded stacks: "root;...;leaf COUNT", in no order.
#include "samples/formats/format.h"

#include "base/arithmetic.h"
#include "base/lines.h"
#include "base/units.h"

#define MOST_NUMBER 1e19
enum { MOST_DISTINCT = 12, SMALL_NUMBER = 500 };

// What shows whether a file's numbers are counts.
typedef struct {
    size_t lines, small_lines, frames;
    size_t numbered_leaves; // which end in a number of their own
    bool fractional;
    uint64_t divisor;
    double distinct[MOST_DISTINCT];
    size_t distinct_count;
} Numbers;

static void note_number(Numbers *numbers, double number) {
    numbers->lines++;
    numbers->small_lines += number < SMALL_NUMBER;
    numbers->fractional |= number != floor(number);
    numbers->divisor = greatest_common_divisor((uint64_t)number, numbers->divisor);
    for (size_t i = 0; i < numbers->distinct_count; i++)
        if (numbers->distinct[i] == number) return;
    if (numbers->distinct_count < MOST_DISTINCT) numbers->distinct[numbers->distinct_count++] = number;
}

// The smaller the common factor, the more distinct numbers must share it. A few round numbers are likelier typed by
// hand than multiples of a period.
static bool share_a_period(const Numbers *numbers, double total) {
    uint64_t divisor = numbers->divisor;
    size_t distinct = numbers->distinct_count;
    return (divisor >= 100000 && total > 1e6) || (divisor >= 100 && distinct == MOST_DISTINCT) ||
           (divisor >= 1000 && (distinct >= 5 || (distinct >= 2 && divisor % 500 != 0)));
}

// Real counts of many deep stacks always have a tail of rare ones, and a long recording has many stacks.
static bool are_too_big(const Numbers *numbers, double total) {
    bool lacks_tail =
        numbers->lines >= 30 && numbers->frames >= 5 * numbers->lines && numbers->small_lines < numbers->lines / 4;
    return lacks_tail || (total >= 1e7 && total >= 1e5 * (double)numbers->lines);
}

static bool check_counts(Profile *profile, const Numbers *numbers, GError **error) {
    double total = profile->total.weight, divisor = (double)numbers->divisor;
    g_autofree char *sign =
        numbers->fractional              ? g_strdup("some are fractions")
        : share_a_period(numbers, total) ? g_strdup_printf("all are multiples of %s, which would make %.0f samples",
                                                           count_text(divisor).text, total / divisor)
        : are_too_big(numbers, total) ? g_strdup_printf("%zu stacks total %s", numbers->lines, count_text(total).text)
                                      : NULL;
    if (sign)
        return fail_input(error,
                          "%s: its numbers look like periods or times, not counts of samples (%s). Give the number of "
                          "samples with --samples N, or give the perf script text",
                          profile->name, sign);
    if (divisor > 1 && numbers->distinct_count == MOST_DISTINCT)
        profile_warn(profile, "every number is a multiple of %.0f; if they are not counts of samples, give --samples N",
                     divisor);
    return true;
}

static void scale_to(Profile *profile, double samples) {
    double each = profile->total.weight / samples;
    for (size_t i = 0; i < profile->masses->len; i++) {
        Mass *mass = &g_array_index(profile->masses, Mass, i);
        mass->samples = mass->squares = mass->weight /= each;
    }
    profile->total = (Mass){samples, samples, samples};
}

// Cuts the number that ends a line off it. NAN where there is none.
static double take_number(Line *line) {
    char *start = line->end, *end;
    while (start > line->start && !is_blank(start[-1])) start--;
    if (start == line->start || !g_ascii_isdigit(*start) || start[1] == 'x') return NAN;
    double number = g_ascii_strtod(start, &end);
    if (*end || number > MOST_NUMBER) return NAN;
    while (start > line->start && is_blank(start[-1])) start--;
    line->end = start;
    return number;
}

static Stack read_stack(Profile *profile, Line line, Numbers *numbers) {
    while (line.end > line.start && line.end[-1] == ';') line.end--;
    *line.end = '\0';
    Stack stack = STACK_EMPTY;
    for (char *rest = line.start, *frame; (frame = strsep(&rest, ";")); numbers->frames++)
        if (!rest || (profile->inclusive && *frame)) stack = profile_push(profile, stack, g_strstrip(frame));
    return stack;
}

static bool read_line(Profile *profile, Line line, Numbers *numbers, GError **error) {
    const char *first = line.start + strspn(line.start, " \t");
    if (!*first || (*first == '#' && (is_blank(first[1]) || !g_ascii_isdigit(line.end[-1])))) return true;
    double number = take_number(&line);
    if (isnan(number) && numbers->lines == 0)
        return fail_input(error, "'%.60s' is not perf script text, folded stacks (main;work 12) or a .cpuprofile",
                          first);
    if (isnan(number))
        return fail_input(error,
                          "a folded stack ends in a space and a count, as in 'main;work 12', but this line "
                          "ends in '%s'",
                          MAX(first, line.end - MIN(line.end - line.start, 40)));
    if (number == 0) return true;
    note_number(numbers, number);
    *line.end = '\0';
    numbers->numbered_leaves += !isnan(take_number(&(Line){line.start, line.end}));
    return profile_add_mass(profile, read_stack(profile, line, numbers), (Mass){number, number, number}, error);
}

static bool read_folded(Input *input, const ProfileRequest *request, Profile *profile, GError **error) {
    Lines lines = {.input = input};
    Numbers numbers = {0};
    for (Line line;;) {
        if (!lines_next(&lines, &line, error)) return false;
        if (!line.start) break;
        if (!read_line(profile, line, &numbers, error)) return lines_fail(&lines, error);
    }
    if (numbers.lines == 0) return true;
    if (numbers.numbered_leaves == numbers.lines)
        profile_warn(profile, "every line ends in two numbers, and the first was read as part of a name; if this is a "
                              "differential file, give the two profiles to simprof compare");
    if (request->samples) scale_to(profile, (double)request->samples);
    return request->samples || check_counts(profile, &numbers, error);
}

const ProfileFormat FOLDED_FORMAT = {"folded stacks", .read = read_folded};

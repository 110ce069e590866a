#include "base/numbered_draws.h"
#include "tests/unit/check.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

static void times_are_exact(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *text;
        Time time;
    } CASES[] = {{"1ms", MILLISECOND},   {"1 ms", MILLISECOND},   {"1\u00a0ms", MILLISECOND},
                 {"0.002us", 2000},      {"2µs", 2000000},        {"2μs", 2000000},
                 {"1e3ns", MICROSECOND}, {"1.5min", 90 * SECOND}, {"1kHz", MILLISECOND},
                 {"60Hz", 16666666667},  {"24h", 24 * HOUR},      {"86400.000000000001s", 24 * HOUR + 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Time time = 0, again = 0;
        assert_true(parse_period(CASES[i].text, &time, NULL));
        assert_int_equal(time, CASES[i].time);
        assert_true(parse_time(time_option_text(time).text, &again, NULL));
        assert_int_equal(again, time);
    }
}

static void refusals_say_what_would_work(void **state G_GNUC_UNUSED) {
    static const char *const CASES[][2] = {{"1", "1ms"},      {"1,5ms", "point"}, {"-1ms", "negative"}, {"nan", "1ms"},
                                           {"0x10ms", "1ms"}, {"1e99s", "240h"},  {"0.1ps", "1ps"},     {"0", "above"},
                                           {"1 week", "min"}, {"", "1ms"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        require(!parse_period(CASES[i][0], &(Time){0}, &error) && error);
        assert_non_null(strstr(error->message, CASES[i][1]));
    }
}

static void numbers_read_well(void **state G_GNUC_UNUSED) {
    assert_string_equal(time_text(16666666667).text, "16.67 ms");
    assert_string_equal(rate_text(1003009027).text, "997 Hz");
    assert_string_equal(percent_text(0.031849).text, "3.18%");
    assert_string_equal(percent_text(0.99996).text, "99.996%");
    assert_string_equal(count_text(1234567).text, "1,234,567");
}

static void the_generator_has_its_check_value(void **state G_GNUC_UNUSED) {
    assert_int_equal(random_bits(&(Random){0}), 0xe220a8397b1dcdaf);
}

static void draws_have_their_moments(void **state G_GNUC_UNUSED) {
    static const char *const TEXTS[] = {"uniform:1us:5us", "exponential:3us", "normal:1us:2us", "lognormal:2us:1us"};
    const double count = 200000;
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        Distribution distribution;
        require(parse_distribution(TEXTS[i], &distribution, NULL));
        Random random = {i};
        double sum = 0, in_progress = 0, squares = 0;
        for (int draw = 0; draw < count; draw++) {
            sum += (double)distribution_draw(&distribution, &random);
            double length = (double)distribution_draw_in_progress(&distribution, &random);
            in_progress += length / count;
            squares += length * length / count;
        }
        double mean = distribution_mean(&distribution), sd = distribution_sd(&distribution);
        assert_near(sum / count, mean, 4 * sd / sqrt(count));
        // The inspection paradox.
        assert_near(in_progress, mean + sd * sd / mean, 4 * sqrt((squares - in_progress * in_progress) / count));
    }
}

static double chance_under(const Distribution *distribution, double time) {
    double first = (double)distribution->first, second = (double)distribution->second;
    if (distribution->kind == DISTRIBUTION_UNIFORM) return gsl_cdf_flat_P(time, first, second);
    if (distribution->kind == DISTRIBUTION_EXPONENTIAL) return gsl_cdf_exponential_P(time, first);
    if (distribution->kind == DISTRIBUTION_NORMAL)
        return 1 - gsl_cdf_gaussian_Q(time - first, second) / gsl_cdf_gaussian_P(first, second);
    return gsl_cdf_lognormal_P(time, distribution->log_mean, distribution->log_sd);
}

// Pearson's test, on the quantiles of each pair of neighbours, and then on the far tail.
static void numbered_draws_are_independent_and_have_their_distribution(void **state G_GNUC_UNUSED) {
    static const char *const TEXTS[] = {"uniform:1us:5us", "exponential:3us",   "normal:1us:2us",
                                        "normal:1s:1ns",   "lognormal:2us:1us", "lognormal:1ms:30ms"};
    enum { BINS = 24, PAIRS = 100000 };
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        Distribution distribution;
        require(parse_distribution(TEXTS[i], &distribution, NULL));
        double counts[BINS * BINS] = {0}, expected = (double)PAIRS / (BINS * BINS), chi_square = 0, tail = 0;
        for (uint32_t pair = 0; pair < PAIRS; pair++) {
            double a = chance_under(&distribution, (double)numbered_time(&distribution, next_key(i), 2 * pair));
            double b = chance_under(&distribution, (double)numbered_time(&distribution, next_key(i), 2 * pair + 1));
            counts[MIN((int)(a * BINS), BINS - 1) * BINS + MIN((int)(b * BINS), BINS - 1)]++;
            tail += (a > 0.999) + (b > 0.999);
        }
        for (size_t bin = 0; bin < G_N_ELEMENTS(counts); bin++) chi_square += square(counts[bin] - expected) / expected;
        assert_near(chi_square, BINS * BINS - 1, 4 * sqrt(2) * BINS);
        assert_near(tail, 0.002 * PAIRS, 4 * sqrt(0.002 * PAIRS));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_are_exact),
                                       cmocka_unit_test(refusals_say_what_would_work),
                                       cmocka_unit_test(numbers_read_well),
                                       cmocka_unit_test(the_generator_has_its_check_value),
                                       cmocka_unit_test(draws_have_their_moments),
                                       cmocka_unit_test(numbered_draws_are_independent_and_have_their_distribution)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

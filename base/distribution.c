#include "base/distribution.h"

#include "base/choice.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

static const struct {
    const char *name, *form;
    unsigned parameters;
} FAMILIES[] = {{"uniform", "uniform:LOW:HIGH", 2},
                {"exponential", "exponential:MEAN", 1},
                {"normal", "normal:MEAN:SD", 2},
                {"lognormal", "lognormal:MEAN:SD", 2}};

Distribution distribution_of(DistributionKind kind, Time first, Time second) {
    bool spread = kind == DISTRIBUTION_UNIFORM ? second > first : kind == DISTRIBUTION_EXPONENTIAL ? first : second;
    if (!spread) return constant_time(first);
    Distribution made = {.kind = kind, .first = first, .second = second};
    if (kind == DISTRIBUTION_LOGNORMAL) {
        made.log_sd = sqrt(log1p(pow((double)second / (double)first, 2)));
        made.log_mean = log((double)first) - made.log_sd * made.log_sd / 2;
        made.median = exp(made.log_mean);
    }
    return made;
}

bool parse_distribution_with(bool (*parse_amount)(const char *, Time *, GError **), const char *text,
                             Distribution *distribution, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, ":", 4);
    Time values[2] = {0, 0};
    if (g_strv_length(parts) < 2) {
        if (!parse_amount(text, values, error)) return false;
        *distribution = constant_time(values[0]);
        return true;
    }
    size_t family;
    if (!choose(&(Choices)CHOICES(FAMILIES), "distribution", g_strstrip(parts[0]), &family, error)) return false;
    if (g_strv_length(parts) != 1 + FAMILIES[family].parameters)
        return fail_input(error, "'%s' should have the form %s", text, FAMILIES[family].form);
    for (unsigned i = 0; i < FAMILIES[family].parameters; i++)
        if (!parse_amount(parts[1 + i], &values[i], error)) return false;
    DistributionKind kind = DISTRIBUTION_UNIFORM + family;
    if (kind == DISTRIBUTION_UNIFORM && values[0] > values[1])
        return fail_input(error, "'%s' has LOW above HIGH; write uniform:LOW:HIGH", text);
    if (kind == DISTRIBUTION_LOGNORMAL && values[0] == 0) return fail_input(error, "'%s' needs a MEAN above 0", text);
    *distribution = distribution_of(kind, values[0], values[1]);
    return true;
}

bool parse_distribution(const char *text, Distribution *distribution, GError **error) {
    return parse_distribution_with(parse_time, text, distribution, error);
}

char *distribution_text(const Distribution *distribution) {
    ShortText first = time_option_text(distribution->first), second = time_option_text(distribution->second);
    if (!distribution_is_random(distribution)) return g_strdup(first.text);
    size_t family = distribution->kind - DISTRIBUTION_UNIFORM;
    return g_strjoin(":", FAMILIES[family].name, first.text, FAMILIES[family].parameters > 1 ? second.text : NULL,
                     NULL);
}

// How far cutting a normal off at zero raises its mean, in standard deviations.
static double truncation_lift(double mean, double sd) {
    return gsl_ran_ugaussian_pdf(mean / sd) / gsl_cdf_ugaussian_P(mean / sd);
}

double distribution_mean(const Distribution *distribution) {
    double first = (double)distribution->first, second = (double)distribution->second;
    if (distribution->kind == DISTRIBUTION_UNIFORM) return (first + second) / 2;
    if (distribution->kind == DISTRIBUTION_NORMAL) return first + second * truncation_lift(first, second);
    return first;
}

double distribution_sd(const Distribution *distribution) {
    double first = (double)distribution->first, second = (double)distribution->second;
    if (distribution->kind == DISTRIBUTION_UNIFORM) return (second - first) / sqrt(12);
    if (distribution->kind == DISTRIBUTION_EXPONENTIAL) return first;
    if (distribution->kind != DISTRIBUTION_NORMAL) return second;
    double lift = truncation_lift(first, second);
    return second * sqrt(1 - lift * (first / second + lift));
}

static unsigned long bits_for_gsl(void *random) {
    return random_bits(random) >> 32;
}

static double uniform_for_gsl(void *random) {
    return random_uniform(random);
}

static double standard_normal(Random *random) {
    static const gsl_rng_type TYPE = {"splitmix64", UINT32_MAX, 0, sizeof(Random), NULL, bits_for_gsl, uniform_for_gsl};
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&TYPE, random}, 1);
}

Time distribution_draw(const Distribution *distribution, Random *random) {
    double first = (double)distribution->first, second = (double)distribution->second, draw;
    switch (distribution->kind) {
    case DISTRIBUTION_UNIFORM:
        return round_to_time(first + (second - first) * random_uniform(random));
    case DISTRIBUTION_EXPONENTIAL:
        return round_to_time(-first * log(random_uniform(random)));
    case DISTRIBUTION_NORMAL:
        do draw = first + second * standard_normal(random);
        while (draw < 0);
        return round_to_time(draw);
    case DISTRIBUTION_LOGNORMAL:
        return round_to_time(exp(distribution->log_mean + distribution->log_sd * standard_normal(random)));
    default:
        return distribution->first;
    }
}

Time distribution_draw_in_progress(const Distribution *distribution, Random *random) {
    if (distribution->kind == DISTRIBUTION_LOGNORMAL)
        return round_to_time((double)distribution_draw(distribution, random) * exp(pow(distribution->log_sd, 2)));
    // The others have light tails, so keeping a draw in proportion to its length takes few tries.
    double longest = distribution_mean(distribution) + 20 * distribution_sd(distribution);
    for (;;) {
        Time draw = distribution_draw(distribution, random);
        if (random_uniform(random) * longest <= (double)draw) return draw;
    }
}

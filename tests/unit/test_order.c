// What is read from a run's order in vectors, against plain loops over made-up runs.
#include "base/random.h"
#include "estimators/robust.h"
#include "estimators/stays.h"
#include "estimators/stratified.h"
#include "tests/unit/check.h"

enum { CASES = 300 };

typedef struct {
    Stacks *stacks;
    Labels *labels;
    Tally *tally;
} Run;

static Run run_new(size_t functions, size_t length) {
    Run run = {.stacks = stacks_new()};
    for (size_t i = 0; i < functions; i++) {
        g_autofree char *name = g_strdup_printf("f%zu", i);
        stacks_push(run.stacks, STACK_EMPTY, stacks_intern(run.stacks, name));
    }
    run.labels = labels_new(run.stacks, NULL, false);
    run.tally = tally_new(run.labels, (Timing){0}, tally_shape((double)length, 1, length + 1));
    return run;
}

static void run_clear(Run *run) {
    tally_free(run->tally);
    labels_free(run->labels);
    stacks_free(run->stacks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

// Stays of any length, in runs that end anywhere in a vector, and with labels on both sides of what a byte holds.
static Run made_up_run(uint64_t seed, Label **labels) {
    static const size_t FUNCTIONS[] = {1, 2, 5, 32, 33, 255, 256, 700};
    Random random = {seed};
    size_t functions = FUNCTIONS[seed % G_N_ELEMENTS(FUNCTIONS)], length = (size_t)pow(30000, random_uniform(&random));
    double leaving = pow(1000, -random_uniform(&random));
    Run run = run_new(functions, length);
    *labels = g_new0(Label, length);
    Label label = functions - 1;
    for (size_t i = 0; i < length; i++) {
        tally_add(run.tally,
                  (*labels)[i] = i > 0 && seed % 3 == 0 && random_below(&random, 9) == 0 ? LABEL_NONE : label);
        if (random_uniform(&random) < leaving) label = random_below(&random, functions);
    }
    tally_finish(run.tally);
    return run;
}

static void any_stretch_of_a_run_is_counted(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree Label *labels = NULL;
        g_auto(Run) run = made_up_run(seed, &labels);
        size_t functions = run.labels->count, first = run.tally->run_length / 7, count = run.tally->run_length / 2;
        g_autofree uint64_t *hits = g_new0(uint64_t, functions);
        size_t samples = tally_credit_run(run.tally, first, count, hits);
        for (size_t i = first; i < first + count; i++)
            if (labels[i] != LABEL_NONE) hits[labels[i]]--, samples--;
        for (size_t i = 0; i < functions; i++) assert_int_equal(hits[i], 0);
        assert_int_equal(samples, 0);
    }
}

static void pairs_are_compared_at_any_lag(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree Label *labels = NULL;
        g_auto(Run) run = made_up_run(seed, &labels);
        size_t length = run.tally->run_length, lag = 1 + seed % 70;
        SymbolPairs found = symbols_compare(run.tally->run, length, lag, run.tally->samples < length), plain = {0, 0};
        for (size_t i = lag; i < length; i++)
            if (labels[i] != LABEL_NONE && labels[i - lag] != LABEL_NONE)
                plain.pairs++, plain.differing += symbol_of(labels[i]) != symbol_of(labels[i - lag]);
        assert_near(found.pairs, plain.pairs, 0);
        assert_near(found.differing, plain.differing, 0);
    }
}

static void the_typical_stay_is_that_of_a_random_sample(void **state G_GNUC_UNUSED) {
    size_t compared = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree Label *labels = NULL;
        g_auto(Run) run = made_up_run(seed, &labels);
        Sequence sequence;
        sequence_read(&sequence, run.tally);
        // Rare functions are left out of stays.
        bool has_rare = false;
        for (size_t i = 0; i < sequence.alphabet; i++)
            has_rare |= sequence.counts[i] > 0 && sequence.counts[i] < 0.005 * sequence.samples;
        if (has_rare) continue;
        compared++;
        double squares = 0, stay = 0;
        for (size_t i = 0, last = 0; i < sequence.length; i++) {
            if (labels[i] == LABEL_NONE) continue;
            stay = symbol_of(labels[i]) == symbol_of(labels[last]) ? stay + 1 : 1;
            squares += 2 * stay - 1;
            last = i;
        }
        g_autofree Symbol *scratch = g_new0(Symbol, sequence.length + SYMBOLS_READ_PAST);
        assert_near(measure_stays(&sequence, scratch).typical, squares / sequence.samples, 0);
    }
    assert_true(compared > CASES / 2);
}

static void successive_differences_follow_their_formula(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree Label *labels = NULL;
        g_auto(Run) run = made_up_run(seed, &labels);
        g_autofree float *effects = robust_scratch_new(run.tally);
        effects_from_changes(run.tally, effects);
        size_t length = run.tally->run_length;
        double hits = (double)run.tally->hits[labels[0]], share = hits / (double)run.tally->samples, squares = 0;
        for (size_t i = 0; i < length; i++) {
            Label a = labels[i], b = labels[(i + 1) % length];
            squares += square((a == LABEL_NONE ? 0 : (a == labels[0]) - share) -
                              (b == LABEL_NONE ? 0 : (b == labels[0]) - share));
        }
        assert_near(effects[labels[0]], share < 1 ? fmin(squares / 2 / (hits * (1 - share)), 1) : 1, 1e-6);
    }
}

// A program often starts with other work than its loop.
static void a_stride_is_found_though_the_run_starts_without_it(void **state G_GNUC_UNUSED) {
    enum { LENGTH = 10000 };
    for (size_t stride = 3; stride < 400; stride += 11) {
        g_auto(Run) run = run_new(4, LENGTH);
        Random random = {stride};
        for (size_t i = 0; i < LENGTH; i++) {
            size_t place = i % stride;
            tally_add(run.tally, i < LENGTH / 3 ? random_below(&random, 4)
                                 : place < 3    ? place
                                                : random_below(&(Random){place}, 4));
        }
        tally_finish(run.tally);
        Sequence sequence;
        sequence_read(&sequence, run.tally);
        Stride strides[MOST_STRIDES];
        size_t count = find_strides(&sequence, 400, MOST_STRIDES, strides);
        require(count > 0);
        assert_int_equal(strides[count - 1].length, stride);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_stretch_of_a_run_is_counted),
                                       cmocka_unit_test(pairs_are_compared_at_any_lag),
                                       cmocka_unit_test(the_typical_stay_is_that_of_a_random_sample),
                                       cmocka_unit_test(successive_differences_follow_their_formula),
                                       cmocka_unit_test(a_stride_is_found_though_the_run_starts_without_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

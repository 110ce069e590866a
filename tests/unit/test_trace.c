#include "tests/unit/check.h"

#include "base/random.h"
#include "tests/unit/text_input.h"
#include "workloads/trace.h"

#include <string.h>

#define X(name, ts, dur) "{'ph':'X','name':'" name "','ts':" #ts ",'dur':" #dur "},"
#define B(name, ts) "{'ph':'B','name':'" name "','ts':" #ts "},"
#define E(ts) "{'ph':'E','ts':" #ts "},"

// Apostrophes stand for quotes.
static Workload *read_text(const char *text, const char *tid, GError **error) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(Input) input = input_of_bytes(json, strlen(json), error);
    return trace_read(input, tid, error);
}

static void append_stack(GString *out, const Stacks *stacks, Stack stack) {
    if (stacks_caller(stacks, stack) != STACK_EMPTY) {
        append_stack(out, stacks, stacks_caller(stacks, stack));
        g_string_append_c(out, '/');
    }
    g_string_append(out, stacks_name(stacks, stacks_top(stacks, stack)));
}

static const Activity *activity_at(const Workload *workload, size_t segment) {
    return workload_activity(workload, g_array_index(workload->timeline.activities, uint32_t, segment));
}

// `expected` is each segment's stack and its end in microseconds.
static void check_thread(const char *text, const char *tid, const char *expected, size_t warnings) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = read_text(text, tid, &error);
    assert_string_equal(error ? error->message : "", "");
    require(workload);
    g_autoptr(GString) seen = g_string_new(NULL);
    for (size_t i = 0; i < workload->timeline.ends->len; i++) {
        append_stack(seen, workload->stacks, activity_at(workload, i)->stack);
        g_string_append_printf(seen, " %.9g ", (double)g_array_index(workload->timeline.ends, Time, i) / MICROSECOND);
    }
    assert_string_equal(g_strchomp(seen->str), expected);
    assert_int_equal(workload->warnings->len, warnings);
}

static void check(const char *text, const char *expected) {
    check_thread(text, NULL, expected, 0);
}

static void check_refusal(const char *text, const char *tid, const char *expected) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = read_text(text, tid, &error);
    require(!workload && error->code == ERROR_INPUT);
    if (!strstr(error->message, expected)) fail_msg("'%s' lacks '%s'", error->message, expected);
}

static void spans_nest_whatever_their_order(G_GNUC_UNUSED void **state) {
    check("[" X("b", 11, 2) X("a", 10, 5) X("a", 20, 1) "]", "a 1 a/b 3 a 5 (idle) 10 a 11");
    check("[" B("b", 1) E(9) B("a", 0) E(10) X("c", 1, 2), "a 1 a/b/c 3 a/b 9 a 10");
    check("[" X("a", 0, 4) X("b", 2, 4) X("none", 3, 0), "a 2 a/b 4 b 6");
}

static void spans_with_the_same_times_follow_the_writers_habit(G_GNUC_UNUSED void **state) {
    check("[" X("in", 1, 1) X("out", 0, 3) X("in", 3, 2) X("out", 3, 2), "out 1 out/in 2 out 3 out/in 5");
    check("[" X("out", 0, 3) X("in", 1, 1) X("out", 3, 2) X("in", 3, 2), "out 1 out/in 2 out 3 out/in 5");
    check("[" B("out", 0) B("in", 0) E(2) E(2), "out/in 2");
}

static void big_times_stay_exact(G_GNUC_UNUSED void **state) {
    check("[" X("a", 1700000000000000.000001, 0.000002) X("b", 1700000000000000.000004, 1),
          "a 2e-06 (idle) 3e-06 b 1.000003");
    check("[" X("a", -1.5, 1) X("b", '0.5', 1e0), "a 1 (idle) 2 b 3");
    check("[" X("a", 1.7e15, 1) X("b", 1.700000000000002E15, 1), "a 1 (idle) 2 b 3");
}

static void picoseconds_survive_at_every_size(G_GNUC_UNUSED void **state) {
    Random random = {1};
    for (int bits = 0; bits < 52; bits++)
        for (int i = 0; i < 50; i++) {
            uint64_t whole = ((uint64_t)1 << bits) + random_below(&random, (uint64_t)1 << bits);
            int fraction = (int)random_below(&random, MICROSECOND);
            g_autofree char *text =
                g_strdup_printf("[{'ph':'B','ts':%" G_GUINT64_FORMAT "},{'ph':'E','ts':%" G_GUINT64_FORMAT ".%06d}]",
                                whole - 1, whole, fraction);
            g_autoptr(Workload) workload = read_text(text, NULL, NULL);
            require(workload);
            assert_int_equal(timeline_length(&workload->timeline), MICROSECOND + fraction);
        }
}

static void what_is_passed_over_is_reported(G_GNUC_UNUSED void **state) {
    check_thread("[" E(0) B("a", 1) X("b", 2, 3) X("c", 2, -1) "{'ph':'X','ts':1}", NULL, "a 1 a/b 4", 3);
    check_thread("{'traceEvents':[{}," X("a", 0, 1), NULL, "a 1", 1);
    check("{'a':{'traceEvents':1},'traceEvents':[{'ph':'b','ts':0}," X("a", 0, 1) "],'z':[[1],2]}\r\n", "a 1");
}

static void threads_are_chosen(G_GNUC_UNUSED void **state) {
    const char *text = "[{'ph':'X','name':'long','pid':1,'ts':0,'dur':99},"
                       "{'ph':'X','name':'a','pid':1,'tid':'2','ts':0,'dur':1},"
                       "{'ph':'X','name':'b','pid':1,'tid':2,'ts':1,'dur':1},"
                       "{'ph':'X','name':'c','pid':3,'tid':2,'ts':0,'dur':5},"
                       "{'ph':'M','name':'thread_name','pid':3,'tid':2,'args':{'name':'audio'}}]";
    check(text, "a 1 b 2");
    check_thread(text, "1", "long 99", 0);
    check_thread(text, "3:2", "c 5", 0);
    check_thread(text, "audio", "c 5", 0);
    check_refusal(text, "2", "several threads are '2'. Use 1:2 (2 spans) or 3:2 (audio, 1 span)");
    check_refusal(text, "9", "Use 1:2 (2 spans), 1:1 (1 span) or");
}

static void faults_are_named(G_GNUC_UNUSED void **state) {
    check_refusal("[\n" X("a", 0, 1) "\n " X("a", 'soon', 1), NULL, ":3:2: \"ts\" should be a number");
    check_refusal("[\n" X("a", 0, 1) "\n{'ph':'X','na", NULL, ":3:14: the file is cut short");
    check_refusal("[{}\n{}]", NULL, ":2:1: not valid JSON");
    check_refusal("[" X("a", 0, 1) "][]", NULL, "more follows");
    check_refusal("[1]", NULL, "should be an object");
    check_refusal("[{'ph':'i','ts':1}]", NULL, "no spans");
    check_refusal("[" X("a", 0, 0), NULL, "takes any time");
    check_refusal("[" X("a", 0, 1) X("a", 1e15, 1), NULL, "over 240h");
    check_refusal("[" X("a", NaN, 1), NULL, "should be a number");
    check_refusal("{'nodes':[],'samples':[]}", NULL, "simprof analyze");
    check_refusal("{'name':'x'}", NULL, "not a Chrome trace");
    g_autoptr(GString) deep = g_string_new("[");
    for (int i = 0; i < 10001; i++) g_string_append(deep, B("a", 0));
    check_refusal(g_string_append(deep, X("a", 0, 1))->str, NULL, "10,000 deep");
}

// Long enough to be cut into parts, at places that may be within an event or a string. The odd forms go to json-c.
static void a_long_trace_reads_alike_in_any_form(G_GNUC_UNUSED void **state) {
    enum { SPANS = 30000 };
    static const char *const EXTRAS[] = {"", ",'args':{'name':'x','ts':[{'dur':1},{'dur':2}]}", ",'s':'},{'",
                                         ",'args':{'x':NaN}", ","};
    for (size_t form = 0; form < G_N_ELEMENTS(EXTRAS); form++) {
        g_autoptr(GString) text = g_string_new("[");
        for (int i = 0; i < SPANS; i++)
            g_string_append_printf(text, "{'ph':'X','name':'f\\u0030%d','ts':%d,'dur':1.5%s},\n", i % 7, 2 * i,
                                   form < 3 || i % 9000 == 8999 ? EXTRAS[form] : "");
        g_autoptr(Workload) workload = read_text(text->str, NULL, NULL);
        require(workload && workload->timeline.ends->len == 2 * SPANS - 1);
        for (int i = 0; i < SPANS; i++) {
            const char name[] = {'f', '0', (char)('0' + i % 7), 0};
            Function function = stacks_top(workload->stacks, activity_at(workload, 2 * i)->stack);
            assert_string_equal(stacks_name(workload->stacks, function), name);
            assert_int_equal(g_array_index(workload->timeline.ends, Time, 2 * i), (4 * i + 3) * MICROSECOND / 2);
        }
        g_autofree char *no_time = g_strconcat(text->str, "  " X("a", 'soon', 1), text->str + 1, NULL);
        g_autofree char *no_comma = g_strconcat(text->str, "{} ", text->str + 1, NULL);
        check_refusal(no_time, NULL, ":30001:3: \"ts\" should be a number");
        check_refusal(no_comma, NULL, ":30001:4: not valid JSON");
    }
}

// Against the rule applied to each microsecond in turn. The longer spans overlap past the allowance for new stacks.
static void overlapping_spans_keep_exact_self_times(G_GNUC_UNUSED void **state) {
    enum { SPANS = 12000 };
    for (int longest = 10; longest < SPANS; longest *= 1000) {
        Random random = random_stream(1, longest, STREAM_PROGRAM);
        g_autoptr(GString) text = g_string_new("[");
        g_autofree char *owner = g_new0(char, 3 * SPANS);
        for (int i = 0; i < SPANS; i++) {
            int length = 1 + (int)random_below(&random, longest), name = 'a' + (int)random_below(&random, 26);
            g_string_append_printf(text, "{'ph':'X','name':'%c','ts':%d,'dur':%d},", name, 2 * i, length);
            memset(owner + 2 * i, name, length);
        }
        g_autoptr(Workload) workload = read_text(text->str, NULL, NULL);
        require(workload);
        Time now = 0;
        for (size_t i = 0; i < workload->timeline.ends->len; i++) {
            const Activity *activity = activity_at(workload, i);
            const char *name = stacks_name(workload->stacks, stacks_top(workload->stacks, activity->stack));
            for (; now * MICROSECOND < g_array_index(workload->timeline.ends, Time, i); now++)
                assert_int_equal(activity->blocked ? 0 : *name, owner[now]);
        }
        double calls = 0;
        for (size_t i = 0; i < workload->calls->len; i++) calls += g_array_index(workload->calls, double, i);
        assert_near(calls, SPANS, 0);
        assert_int_equal(workload->warnings->len, longest > 10);
        assert_true(stacks_count(workload->stacks) < 2000000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_nest_whatever_their_order),
        cmocka_unit_test(spans_with_the_same_times_follow_the_writers_habit),
        cmocka_unit_test(big_times_stay_exact),
        cmocka_unit_test(picoseconds_survive_at_every_size),
        cmocka_unit_test(what_is_passed_over_is_reported),
        cmocka_unit_test(threads_are_chosen),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(a_long_trace_reads_alike_in_any_form),
        cmocka_unit_test(overlapping_spans_keep_exact_self_times),
    };
    return cmocka_run_group_tests_name("trace", tests, NULL, NULL);
}

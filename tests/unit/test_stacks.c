// Names and stacks are found by short cuts. Each must get the number that a plain search would give it.
#include "tests/unit/check.h"

#include "base/random.h"
#include "base/stacks.h"

static void names_that_differ_in_one_byte_or_in_length_stay_apart(void **state G_GNUC_UNUSED) {
    g_autoptr(Stacks) stacks = stacks_new();
    for (int round = 0; round < 2; round++) {
        Function expected = 0;
        for (size_t length = 1; length <= 40; length++)
            for (size_t changed = 0; changed <= length; changed++, expected++) {
                g_autofree char *text = g_strnfill(length + 1, 'a');
                text[changed] = 'b';
                assert_int_equal(stacks_intern_bytes(stacks, text, length), expected);
                text[length] = '\0';
                assert_int_equal(stacks_intern(stacks, text), expected);
                assert_string_equal(stacks_name(stacks, expected), text);
            }
    }
}

static void each_stack_is_stored_once(void **state G_GNUC_UNUSED) {
    enum { FUNCTIONS = 4, MOST_CALLS = 8, WALKS = 1000 };
    static Stack callee[WALKS * MOST_CALLS + 1][FUNCTIONS];
    g_autoptr(Stacks) stacks = stacks_new();
    for (size_t i = 0; i < FUNCTIONS; i++) stacks_intern_bytes(stacks, &"abcd"[i], 1);
    Random random = {1};
    Stack made = 0;
    for (int walk = 0; walk < WALKS; walk++) {
        Stack caller = STACK_EMPTY;
        for (uint64_t calls = 1 + random_below(&random, MOST_CALLS); calls > 0; calls--) {
            Function function = random_below(&random, FUNCTIONS);
            if (callee[caller][function] == STACK_EMPTY) callee[caller][function] = ++made;
            Stack stack = stacks_push(stacks, caller, function);
            assert_int_equal(stack, callee[caller][function]);
            assert_int_equal(stacks_caller(stacks, stack), caller);
            assert_int_equal(stacks_top(stacks, stack), function);
            caller = stack;
        }
    }
    assert_int_equal(stacks_count(stacks), made + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_that_differ_in_one_byte_or_in_length_stay_apart),
                                       cmocka_unit_test(each_stack_is_stored_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "sim/machine_file.h"
#include "tests/unit/text_input.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static char *rewritten(const void *bytes, size_t length) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_of_bytes(bytes, length, &error);
    Machine machine;
    bool read = input && machine_read_from(input, &machine, &error);
    g_assert(read == !error);
    return read ? machine_text(&machine) : NULL;
}

// Whatever can be read is written in a form that reads back the same.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    g_autofree char *first = rewritten(bytes, length);
    g_autofree char *second = first ? rewritten(first, strlen(first)) : NULL;
    g_assert(g_strcmp0(first, second) == 0);
    return 0;
}

// Reads a lesson and lays out its commands. It never runs them.
#include "cli/lessons/lesson.h"
#include "tests/unit/text_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    int descriptor;
    g_autofree char *path = path_of_bytes(bytes, length, &descriptor);
    g_autoptr(GError) error = NULL;
    g_autoptr(Lesson) lesson = lesson_load(path, &error);
    close(descriptor);
    g_assert(!lesson != !error);
    for (size_t i = 0; lesson && i < lesson->steps->len; i++) {
        g_free(lesson_command_lines(lesson_step(lesson, i), "-"));
    }
    return 0;
}

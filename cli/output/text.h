// Text for a terminal of 80 columns.
#pragma once

#include "base/units.h"

enum { SCREEN_WIDTH = 80 };

// In a function that takes printf's arguments: the text that they make. The caller frees it.
#define FORMATTED(format)                                                                                              \
    ({                                                                                                                 \
        va_list values;                                                                                                \
        va_start(values, format);                                                                                      \
        char *formatted = g_strdup_vprintf(format, values);                                                            \
        va_end(values);                                                                                                \
        formatted;                                                                                                     \
    })

// Valid UTF-8 with nothing in it that a terminal would obey. The caller frees it.
char *text_printable(const char *text);

// The same, cut to `width` columns with "..." in its middle.
char *text_fitted(const char *text, size_t width);

// A function's name, cut to fit in a sentence. The caller frees it.
char *name_words(const char *name);

// One word for a shell, quoted where it needs to be, and printable. The caller frees it.
char *text_shell_word(const char *text);

// A shell command that starts two columns in, continued on further lines where its options do not fit the screen. The
// caller frees it.
char *text_folded_command(const char *command);

// Such as "1 run" or "2,000 runs".
ShortText counted(double count, const char *noun);

// A time of any length.
ShortText seconds_text(double seconds);

// A difference of shares: "3.2 points".
ShortText points_text(double fraction);

// Raises `decimals` until two numbers no longer read the same. False where `most` of them would not do.
bool tell_apart(double first, double second, int most, int *decimals);

// The columns that printable text takes.
size_t text_width(const char *text);

// Adds `text` to the line that `out` ends with, breaks it between words, indents later lines, and ends the last.
// A number stays with its unit.
void text_wrap(GString *out, const char *text, size_t indent);

// A term and its meaning, as in --help.
void text_define(GString *out, const char *term, size_t column, const char *meaning);

#include "cli/output/text.h"

#include <stdbool.h>
#include <string.h>

char *text_printable(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
            type == G_UNICODE_PARAGRAPH_SEPARATOR)
            g_string_append_printf(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, false);
}

static size_t character_width(const char *at) {
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) width += character_width(text);
    return width;
}

char *text_fitted(const char *text, size_t width) {
    g_autofree char *whole = text_printable(text);
    if (text_width(whole) <= width) return g_steal_pointer(&whole);
    size_t room = MAX(width, 5) - 3, used = 0;
    const char *head_end = whole, *tail = whole + strlen(whole);
    for (; used + character_width(head_end) <= (room + 1) / 2; head_end = g_utf8_next_char(head_end))
        used += character_width(head_end);
    for (; used + character_width(g_utf8_prev_char(tail)) <= room; tail = g_utf8_prev_char(tail))
        used += character_width(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s...%s", (int)(head_end - whole), whole, tail);
}

char *name_words(const char *name) {
    return text_fitted(name, SCREEN_WIDTH / 2);
}

ShortText counted(double count, const char *noun) {
    ShortText out;
    g_snprintf(out.text, sizeof out.text, "%s %s%s", count_text(count).text, noun, round(count) == 1 ? "" : "s");
    return out;
}

ShortText seconds_text(double seconds) {
    if (seconds <= to_seconds(LONGEST_TIME)) return time_text(llround(seconds * SECOND));
    ShortText out;
    g_snprintf(out.text, sizeof out.text, "%.24s days", count_text(seconds / to_seconds(24 * HOUR)).text);
    return out;
}

ShortText points_text(double fraction) {
    ShortText out, number = factor_text(100 * fraction);
    g_snprintf(out.text, sizeof out.text, "%.24s point%s", number.text, strcmp(number.text, "1") == 0 ? "" : "s");
    return out;
}

bool tell_apart(double first, double second, int most, int *decimals) {
    for (int tried = *decimals; tried <= most; tried++) {
        g_autofree char *one = g_strdup_printf("%.*f", tried, first), *other = g_strdup_printf("%.*f", tried, second);
        if (g_ascii_strtod(one, NULL) == g_ascii_strtod(other, NULL)) continue;
        *decimals = tried;
        return true;
    }
    return false;
}

static bool is_unit_after_number(const char *space) {
    static const char *const UNITS[] = {"ps", "ns", "us", "ms", "s", "min", "h", "Hz", "kHz", "MHz", "GHz", NULL};
    g_autofree char *word = g_strndup(space + 1, strcspn(space + 1, " ,.;:)"));
    return g_ascii_isdigit(space[-1]) && g_strv_contains(UNITS, word);
}

void text_wrap(GString *out, const char *text, size_t indent) {
    g_autofree char *printable = text_printable(text);
    const char *line = strrchr(out->str, '\n');
    size_t column = text_width(line ? line + 1 : out->str);
    bool first = true;
    for (char *word = printable + strspn(printable, " "), *end; *word; word = end + strspn(end, " "), first = false) {
        end = word + strcspn(word, " ");
        if (*end && is_unit_after_number(end)) end += 1 + strcspn(end + 1, " ");
        g_autofree char *piece = g_strndup(word, end - word);
        size_t width = text_width(piece);
        bool breaks = !first && column + 1 + width > SCREEN_WIDTH;
        g_string_append_printf(out, "%s%*s%s", breaks ? "\n" : "", breaks ? (int)indent : !first, "", piece);
        column = (breaks ? indent : column + !first) + width;
    }
    g_string_append_c(out, '\n');
}

void text_define(GString *out, const char *term, size_t column, const char *meaning) {
    size_t used = 2 + text_width(term);
    bool fits = used + 2 <= column;
    g_string_append_printf(out, "  %s%s%*s", term, fits ? "" : "\n", (int)(fits ? column - used : column), "");
    text_wrap(out, meaning, column);
}

char *text_shell_word(const char *text) {
    if (g_regex_match_simple("\\A[-+,./:=%@_A-Za-z0-9]+\\z", text, G_REGEX_RAW, 0)) return g_strdup(text);
    g_autofree char *printable = text_printable(text), *escaped = g_strescape(text, "\"");
    if (g_str_equal(printable, text)) return g_shell_quote(text);
    GString *word = g_string_new(escaped);
    g_string_replace(word, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend(word, "$'"), '\''), false);
}

char *text_folded_command(const char *command) {
    // Between options, and never within quotes.
    g_auto(GStrv) parts =
        g_regex_split_simple("(?:\\\\.|\\$'(?:\\\\.|[^'])*'|'[^']*')(*SKIP)(*FAIL)| (?=--)", command, 0, 0);
    GString *out = g_string_new(NULL);
    size_t column = 2;
    for (char **part = parts; *part; part++) {
        bool breaks = part != parts && column + 1 + text_width(*part) + (part[1] ? 2 : 0) > SCREEN_WIDTH;
        const char *joint = breaks ? " \\\n    " : part == parts ? "" : " ";
        g_string_append(g_string_append(out, joint), *part);
        column = (breaks ? 4 : column + strlen(joint)) + text_width(*part);
    }
    return g_string_free(out, false);
}

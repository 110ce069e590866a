#include "base/choice.h"

#include <string.h>

enum { LONGEST_COMPARED = 40, MOST_LISTED = 24 };

const char *choice_name(const Choices *choices, size_t index) {
    if (!choices->record_size) return *((const char *const *const *)choices->records)[index];
    return *(const char *const *)((const char *)choices->records + index * choices->record_size);
}

// Levenshtein's distance, ignoring case.
static size_t edits_between(const char *a, const char *b) {
    size_t length = strnlen(b, LONGEST_COMPARED), row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            size_t added = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, added);
        }
    }
    return row[length];
}

const char *choice_nearest(const Choices *choices, const char *given) {
    const char *nearest = NULL;
    size_t length = strlen(given), fewest = length < 4 ? 2 : 3;
    if (length >= LONGEST_COMPARED + fewest) return NULL;
    for (size_t i = 0; i < choices->count; i++) {
        const char *name = choice_name(choices, i);
        size_t edits = length >= 3 && g_str_has_prefix(name, given) ? 1 : edits_between(given, name);
        if (edits >= fewest) continue;
        fewest = edits;
        nearest = name;
    }
    return nearest;
}

char *choices_listed(const Choices *choices) {
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(choices->count, MOST_LISTED); i++) {
        if (i > 0) g_string_append(list, i + 1 == choices->count ? " or " : ", ");
        g_string_append(list, choice_name(choices, i));
    }
    if (choices->count > MOST_LISTED) g_string_append_printf(list, " or %zu more", choices->count - MOST_LISTED);
    return g_string_free(list, false);
}

bool choose(const Choices *choices, const char *noun, const char *given, size_t *index, GError **error) {
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choice_name(choices, i), given) != 0) continue;
        *index = i;
        return true;
    }
    g_autofree char *list = choices_listed(choices);
    const char *nearest = choice_nearest(choices, given);
    if (nearest) return fail_input(error, "unknown %s '%s'. Did you mean '%s'? Use %s", noun, given, nearest, list);
    return fail_input(error, "unknown %s '%s'. Use %s", noun, given, list);
}

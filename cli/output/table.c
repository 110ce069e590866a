#include "cli/output/table.h"

#include "cli/output/text.h"

#include <string.h>

enum { MOST_COLUMNS = 16, NARROWEST_NAME = 12, READABLE_NAME = 22, USUAL_MOST_DECIMALS = 4, MOST_DECIMALS = 10 };
#define NEAR_AN_END 1e-5

// A line is its cells, or a title alone.
typedef struct {
    char *title;
    char *cells[MOST_COLUMNS];
} Line;

struct Table {
    Line upper, lower; // the headings
    bool to_left[MOST_COLUMNS];
    size_t columns, next_column, left_out;
    bool in_section;
    GArray *lines;
};

static void clear_line(void *data) {
    Line *line = data;
    g_free(line->title);
    for (size_t i = 0; i < MOST_COLUMNS; i++) g_free(line->cells[i]);
}

Table *table_new(void) {
    Table *table = g_new0(Table, 1);
    table->lines = g_array_new(false, true, sizeof(Line));
    g_array_set_clear_func(table->lines, clear_line);
    return table;
}

void table_free(Table *table) {
    clear_line(&table->upper);
    clear_line(&table->lower);
    g_array_unref(table->lines);
    g_free(table);
}

void table_section(Table *table, const char *format, ...) {
    g_array_append_vals(table->lines, &(Line){.title = FORMATTED(format)}, 1);
    table->in_section = true;
}

void table_leaves_out(Table *table, size_t functions) {
    table->left_out = MAX(table->left_out, functions);
}

static void add_cell(Table *table, const char *heading, bool to_left, const char *text) {
    size_t column = table->next_column++;
    g_assert(column < MOST_COLUMNS);
    if (column == table->columns) {
        const char *newline = strchr(heading, '\n');
        table->upper.cells[column] = g_strndup(heading, newline ? newline - heading : 0);
        table->lower.cells[column] = g_strdup(newline ? newline + 1 : heading);
        table->to_left[table->columns++] = to_left;
    }
    g_array_index(table->lines, Line, table->lines->len - 1).cells[column] = text_printable(text ? text : "-");
}

void table_row(Table *table, const char *heading, const char *name) {
    g_autofree char *indented = g_strconcat(table->in_section ? "  " : "", name, NULL);
    g_array_set_size(table->lines, table->lines->len + 1);
    table->next_column = 0;
    add_cell(table, heading, true, indented);
}

void table_text(Table *table, const char *heading, const char *text) {
    add_cell(table, heading, true, text);
}

void table_figure(Table *table, const char *heading, const char *text) {
    add_cell(table, heading, false, text);
}

// One decimal, or as many as the smaller shares need, up to three.
static int share_decimals(double share) {
    double percent = 100 * fmin(fabs(share), fabs(1 - share));
    return percent >= 0.995 || percent < 0.0005 ? 1 : percent >= 0.0995 ? 2 : 3;
}

static char *share_text(double low, double high) {
    bool is_range = isfinite(high);
    if (!isfinite(low)) return NULL;
    int decimals = share_decimals(is_range && low < 0.5 ? fmax(fabs(low), fabs(high)) : low);
    if (low > 0.5) decimals = MIN(decimals, 2);
    // A range gets the decimals that tell its ends apart, and more of them near 0 and 100%. Past that it is one figure.
    int most = high < NEAR_AN_END || low > 1 - NEAR_AN_END ? MOST_DECIMALS : USUAL_MOST_DECIMALS;
    if (is_range && !tell_apart(100 * low, 100 * high, most, &decimals)) return share_text(low, NAN);
    if (is_range && low == 0 && decimals > 3) return g_strdup_printf("0-%.*f%%", decimals, 100 * high);
    if (high == 1 && decimals > 2) return g_strdup_printf("%.*f-100%%", decimals, 100 * low);
    if (!is_range) return g_strdup_printf("%.*f%%", decimals, 100 * low);
    if (low == 0 && high == 1) return g_strdup("0-100%");
    return g_strdup_printf("%.*f-%.*f%%", decimals, 100 * low, decimals, 100 * high);
}

ShortText range_text(Interval range) {
    ShortText out, low = percent_text(range.low), high = percent_text(range.high);
    g_autofree char *text = g_str_equal(low.text, high.text) ? share_text(range.low, range.high)
                                                             : g_strconcat(low.text, " to ", high.text, NULL);
    g_strlcpy(out.text, text ? text : "-", sizeof out.text);
    return out;
}

void table_shares(Table *table, const char *heading, double low, double high) {
    g_autofree char *text = share_text(low + 0.0, high + 0.0); // never -0
    table_figure(table, heading, text);
}

void table_share(Table *table, const char *heading, double share) {
    table_shares(table, heading, share, NAN);
}

void table_percent(Table *table, const char *heading, double rate) {
    double whole = round(100 * rate) / 100;
    if ((whole == 0 || whole == 1) && whole != rate)
        table_figure(table, heading, whole ? ">99%" : "<1%");
    else
        table_figure(table, heading, isfinite(rate) ? percent_text(whole).text : NULL);
}

void table_count(Table *table, const char *heading, double count) {
    table_figure(table, heading, isfinite(count) ? count_text(count).text : NULL);
}

void table_factor(Table *table, const char *heading, double factor) {
    table_figure(table, heading, isfinite(factor) ? factor_text(factor + 0.0).text : NULL);
}

void table_seconds(Table *table, const char *heading, double seconds) {
    table_figure(table, heading, isfinite(seconds) ? time_text(llround(fmin(seconds, 9e6) * SECOND)).text : NULL);
}

// Cuts names to fit the screen, and returns the gap between columns, which gives way before names are unreadable.
static size_t measure(const Table *table, size_t *widths) {
    size_t others = 0, gaps = MAX(table->columns, 1) - 1;
    for (size_t i = 0; i < table->columns; i++) {
        widths[i] = MAX(text_width(table->upper.cells[i]), text_width(table->lower.cells[i]));
        for (size_t row = 0; row < table->lines->len; row++) {
            const char *cell = g_array_index(table->lines, Line, row).cells[i];
            if (cell) widths[i] = MAX(widths[i], text_width(cell));
        }
        if (i > 0) others += widths[i];
    }
    size_t gap = MIN(widths[0], READABLE_NAME) + others + 2 * gaps <= SCREEN_WIDTH ? 2 : 1;
    widths[0] = MIN(widths[0], SCREEN_WIDTH - MIN(others + gap * gaps, SCREEN_WIDTH - NARROWEST_NAME));
    return gap;
}

// A blank line, such as the upper one of headings that need none, is left out.
static void print_line(GString *out, const Table *table, const Line *line, const size_t *widths, size_t gap) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < table->columns && line->cells[i]; i++) {
        g_autofree char *cell = text_fitted(line->cells[i], widths[i]);
        int padding = (int)(widths[i] - text_width(cell)), left = table->to_left[i] ? 0 : padding;
        g_string_append_printf(text, "%*s%s%*s", left, "", cell, padding - left + (int)gap, "");
    }
    if (*g_strchomp(text->str)) g_string_append_printf(out, "%s\n", text->str);
    if (line->title) text_wrap(out, line->title, 4);
}

void table_render(const Table *table, GString *out) {
    size_t widths[MOST_COLUMNS] = {0}, gap = measure(table, widths);
    print_line(out, table, &table->upper, widths, gap);
    print_line(out, table, &table->lower, widths, gap);
    for (size_t i = 0; i < table->lines->len; i++)
        print_line(out, table, &g_array_index(table->lines, Line, i), widths, gap);
    if (table->left_out > 0)
        g_string_append_printf(out, "%s smaller %s left out; see --top.\n", count_text((double)table->left_out).text,
                               table->left_out > 1 ? "functions are" : "function is");
}

static int by_falling_size(const void *a, const void *b, void *sizes) {
    double first = ((double *)sizes)[*(const size_t *)a], second = ((double *)sizes)[*(const size_t *)b];
    return (first < second) - (first > second);
}

Shortlist *shortlist(const double *sizes, size_t count, size_t most, RowOrder order) {
    Shortlist *list = g_malloc(sizeof *list + count * sizeof *list->rows);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(sizes[i])) list->rows[found++] = i;
    if (order == LARGEST_FIRST || found > most) // a stable sort, so ties keep their order
        g_qsort_with_data(list->rows, (int)found, sizeof *list->rows, by_falling_size, (void *)sizes);
    list->count = MIN(found, most);
    list->left_out = found - list->count;
    return list;
}

// A table of 80 columns, filled in row by row. Each cell names its column, so a heading stands beside its value:
//
//     g_autoptr(Table) table = table_new();
//     for (...) {
//         table_row(table, "function", function->name);
//         table_share(table, "true\nshare", function->true_share);
//     }
//     report_table(report, table);
//
// All rows have the same columns. A newline makes a heading of two lines. NAN and NULL are shown as "-".
#pragma once

#include "base/units.h"
#include "estimators/interval.h"

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// A title above the rows that follow.
void table_section(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Starts a row with its name, which is cut short where the table would be too wide.
void table_row(Table *table, const char *heading, const char *name);

void table_text(Table *table, const char *heading, const char *text);          // to the left
void table_figure(Table *table, const char *heading, const char *text);        // to the right, as the rest are
void table_share(Table *table, const char *heading, double share);             // 20.0%, 0.25%
void table_shares(Table *table, const char *heading, double low, double high); // 16.4-17.9%
void table_percent(Table *table, const char *heading, double rate);            // 95%: where decimals are noise
void table_count(Table *table, const char *heading, double count);             // 10,000
void table_factor(Table *table, const char *heading, double factor);           // 6.3
void table_seconds(Table *table, const char *heading, double seconds);         // 16.67 ms

// A range for a sentence, such as "16.4% to 17.9%". As in a table, its ends never read the same.
ShortText range_text(Interval range);

// A line under the table then points to --top, with the largest count of any section.
void table_leaves_out(Table *table, size_t functions);

void table_render(const Table *table, GString *out);

// Which of many rows a table or a plot has room for.
typedef struct {
    size_t count, left_out;
    size_t rows[];
} Shortlist;

typedef enum { LARGEST_FIRST, IN_ORDER_IF_ALL_FIT } RowOrder;

// The `most` rows with the largest sizes. A row whose size is NAN does not count. The caller frees it with g_free.
Shortlist *shortlist(const double *sizes, size_t count, size_t most, RowOrder order);

#include "base/json_numbers.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { MOST_DEPTH = 64 };

typedef struct {
    const JsonElements *wanted;
    const char *bytes;
    yajl_handle handle;
    int depth;                    // 1 between elements
    json_object *whole, *decimal; // lent out for one number after another
    double *cells;
    size_t cell_count, cell_room;
    size_t taken;
    bool refused;
    GError **error;
} Parser;

static int end_element(Parser *parser, bool accepted) {
    if (accepted) parser->taken = yajl_get_bytes_consumed(parser->handle);
    parser->refused = !accepted;
    return accepted;
}

// Only a row's own elements are cells.
static int add_cell(Parser *parser, double number) {
    if (parser->depth != 2) return true;
    if (parser->cell_count == parser->cell_room) parser->cells = g_renew(double, parser->cells, parser->cell_room *= 2);
    parser->cells[parser->cell_count++] = number;
    return true;
}

static int hand_over(Parser *parser, json_object *value) {
    const JsonElements *wanted = parser->wanted;
    return !wanted->read_row &&
           end_element(parser, !wanted->read_value || wanted->read_value(value, wanted->context, parser->error));
}

static int on_whole(void *context, long long number) {
    Parser *parser = context;
    if (parser->depth > 1) return add_cell(parser, (double)number);
    // yajl reads 012 as two numbers.
    if (g_ascii_isdigit(parser->bytes[yajl_get_bytes_consumed(parser->handle)])) return false;
    json_object_set_int64(parser->whole, number);
    return hand_over(parser, parser->whole);
}

static int on_decimal(void *context, double number) {
    Parser *parser = context;
    if (parser->depth > 1) return add_cell(parser, number);
    json_object_set_double(parser->decimal, number);
    return hand_over(parser, parser->decimal);
}

static int on_null(void *context) {
    Parser *parser = context;
    return parser->depth > 1 ? add_cell(parser, NAN) : hand_over(parser, NULL);
}

static int on_boolean(void *context, int value G_GNUC_UNUSED) {
    Parser *parser = context;
    return !parser->wanted->read_value && on_null(parser);
}

static int on_string(void *context, const unsigned char *text G_GNUC_UNUSED, size_t length G_GNUC_UNUSED) {
    return on_boolean(context, false);
}

static int on_array(void *context) {
    Parser *parser = context;
    if (parser->depth == 1 && parser->wanted->read_value) return false;
    if (parser->depth == 1) parser->cell_count = 0;
    return add_cell(parser, NAN) && ++parser->depth < MOST_DEPTH;
}

static int on_object(void *context) {
    Parser *parser = context;
    return !(parser->depth == 1 && parser->wanted->read_row) && on_array(parser);
}

static int on_end(void *context) {
    Parser *parser = context;
    const JsonElements *wanted = parser->wanted;
    if (--parser->depth != 1) return parser->depth > 0;
    return end_element(parser, !wanted->read_row ||
                                   wanted->read_row(parser->cells, parser->cell_count, wanted->context, parser->error));
}

static const yajl_callbacks CALLBACKS = {.yajl_null = on_null,
                                         .yajl_boolean = on_boolean,
                                         .yajl_integer = on_whole,
                                         .yajl_double = on_decimal,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_object,
                                         .yajl_end_map = on_end,
                                         .yajl_start_array = on_array,
                                         .yajl_end_array = on_end};

bool json_numbers_read(const JsonElements *elements, Window window, size_t *taken, GError **error) {
    Parser parser = {elements,
                     window.bytes,
                     .whole = json_object_new_int64(0),
                     .decimal = json_object_new_double(0),
                     .cells = g_new(double, 1),
                     .cell_room = 1,
                     .error = error};
    parser.handle = yajl_alloc(&CALLBACKS, NULL, &parser);
    yajl_config(parser.handle, yajl_dont_validate_strings, 1);
    yajl_parse(parser.handle, (const unsigned char *)"[", 1);
    yajl_parse(parser.handle, (const unsigned char *)window.bytes, window.length);
    yajl_free(parser.handle);
    json_object_put(parser.whole);
    json_object_put(parser.decimal);
    g_free(parser.cells);
    *taken = parser.taken + (parser.refused ? strspn(window.bytes + parser.taken, ", \t\r\n") : 0);
    return !parser.refused;
}

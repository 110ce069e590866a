#include "experiments/audit/truth.h"

#include "base/json_stream.h"

#include <math.h>

// Shares that were rounded by hand still add up to this closely.
#define ROUNDING 0.01

static void clear_function(void *function) {
    g_free(((TrueShare *)function)->name);
    g_free(((TrueShare *)function)->symbol);
}

static double number_in(json_object *object, const char *key) {
    json_object *value = json_member(object, key);
    bool is_number = json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    return is_number ? json_object_get_double(value) : NAN;
}

static bool read_document(json_object *document, void *context, GError **error) {
    Truth *truth = context;
    json_object *functions = json_member(document, "functions");
    json_object *inclusive = json_member(json_member(document, "settings"), "inclusive");
    if (json_length(functions) == 0)
        return fail_input(error, "it lists no \"functions\"; give what simprof play --format json printed");
    if (inclusive) truth->inclusive = json_object_get_boolean(inclusive);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    double sum = 0;
    for (size_t i = 0; i < json_length(functions); i++) {
        json_object *entry = json_element(functions, i);
        const char *name = json_text(entry, "name"), *symbol = json_text(entry, "symbol");
        double share = number_in(entry, "true_share");
        if (!name || !(share >= 0 && share <= 1))
            return fail_input(error, "function %zu needs a \"name\", and a \"true_share\" from 0 to 1", i + 1);
        if (!g_hash_table_add(names, (char *)(symbol ? symbol : name)))
            return fail_input(error, "'%.60s' is listed twice", name);
        TrueShare function = {g_strdup(name), g_strdup(symbol), share, number_in(entry, "cpu_s"),
                              number_in(entry, "wall_s")};
        g_array_append_val(truth->functions, function);
        sum += share;
    }
    truth->on_creators_cpu = number_in(document, "on_creators_cpu");
    bool played = g_strcmp0(json_text(document, "command"), "play") == 0;
    truth->complete = played || (!truth->inclusive && sum >= 1 - ROUNDING);
    if (played && sum == 0) return fail_input(error, "no function ran; play the workload for longer");
    return truth->inclusive || sum <= 1 + ROUNDING ||
           fail_input(error, "its shares add up to over 100%%; if they count callees, add --inclusive");
}

// To the first line that opens an object.
static bool skip_to_json(Input *input, GError **error) {
    for (Window window; input_peek(input, 4096, &window, error);) {
        if (window.length == 0)
            return fail_input(error, "%s: there is no JSON in it; give what simprof play --format json printed",
                              input_name(input));
        if (window.bytes[strspn(window.bytes, " \t")] == '{') return true;
        const char *end = memchr(window.bytes, '\n', window.length);
        input_consume(input, end ? (size_t)(end + 1 - window.bytes) : window.length);
    }
    return false;
}

Truth *truth_read(const char *path, bool inclusive, GError **error) {
    g_autoptr(Input) input = input_open(path, (Progress){0}, error);
    if (!input || !skip_to_json(input, error)) return NULL;
    g_autoptr(Truth) truth = g_new(Truth, 1);
    *truth = (Truth){g_array_new(false, false, sizeof(TrueShare)), .inclusive = inclusive};
    g_array_set_clear_func(truth->functions, clear_function);
    g_autoptr(JsonStream) stream = json_stream_new(input);
    return json_stream_value(stream, read_document, truth, error) ? g_steal_pointer(&truth) : NULL;
}

void truth_free(Truth *truth) {
    if (truth) g_array_unref(truth->functions);
    g_free(truth);
}

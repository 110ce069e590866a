#include "base/yaml.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

// libyaml's time grows with the square of nesting, and with anchors times aliases.
enum { MOST_BYTES = 16 << 20, MOST_NESTING = 200, MOST_ANCHORS = 2000, MOST_NODES = 2000000, MOST_MERGED = 64 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

static void start_parser(yaml_parser_t *parser, const char *text, size_t length) {
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, length);
}

static bool refuse_syntax(const yaml_parser_t *parser, const char *name, const char *text, GError **error) {
    size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++) line += text[i] == '\n';
        return fail_input(error, "%s:%zu: this is not UTF-8 text; save it as UTF-8", name, line);
    }
    const char *start = text;
    for (size_t i = 1; i < line && strchr(start, '\n'); i++) start = strchr(start, '\n') + 1;
    if (start[strspn(start, " ")] == '\t')
        return fail_input(error, "%s:%zu: this line is indented with a tab; YAML needs spaces", name, line);
    if (g_str_has_prefix(start, "```"))
        return fail_input(error, "%s:%zu: this is a Markdown fence, not YAML; delete the lines of ```", name, line);
    const char *no_break = g_strstr_len(text, start + strcspn(start, "\n") - text, ":\u00a0");
    for (const char *at = no_break; at && at < start; at++) line -= *at == '\n';
    if (no_break)
        return fail_input(error, "%s:%zu: this line has a no-break space; YAML needs a plain one", name, line);
    if (!parser->context) return fail_input(error, "%s:%zu: not valid YAML: %s", name, line, parser->problem);
    return fail_input(error, "%s:%zu: not valid YAML: %s, %s from line %zu", name, line, parser->problem,
                      parser->context, parser->context_mark.line + 1);
}

static bool is_within(size_t count, size_t most, const char *things, GError **error) {
    return count <= most || fail_input(error, "over the limit of %s %s", count_text((double)most).text, things);
}

static bool check_limits(const char *name, const char *text, size_t length, GError **error) {
    g_auto(yaml_parser_t) parser;
    start_parser(&parser, text, length);
    for (size_t depth = 0, anchors = 0, nodes = 0, documents = 0;;) {
        g_auto(yaml_event_t) event = {0};
        if (!yaml_parser_parse(&parser, &event)) return refuse_syntax(&parser, name, text, error);
        if (event.type == YAML_STREAM_END_EVENT) return documents || fail_input(error, "%s: the file is empty", name);
        bool opens = event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        documents += depth == 0 && (opens || (event.type == YAML_SCALAR_EVENT && event.data.scalar.length > 0));
        depth += opens;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        // The anchor comes first in all three kinds of event.
        anchors += (opens || event.type == YAML_SCALAR_EVENT) && event.data.scalar.anchor;
        bool fits = is_within(depth, MOST_NESTING, "levels of nesting", error) &&
                    is_within(anchors, MOST_ANCHORS, "anchors", error) &&
                    is_within(++nodes, MOST_NODES, "values", error) &&
                    (documents <= 1 || fail_input(error, "a second YAML document starts here; keep one to a file"));
        if (!fits) return fail_within(error, "%s:%zu: ", name, event.start_mark.line + 1);
    }
}

YamlFile *yaml_file_from_text(const char *name, const char *text, size_t length, GError **error) {
    if (!check_limits(name, text, length, error)) return NULL;
    g_auto(yaml_parser_t) parser;
    start_parser(&parser, text, length);
    g_autoptr(YamlFile) file = g_new0(YamlFile, 1);
    file->name = g_strdup(name);
    if (yaml_parser_load(&parser, &file->document)) return g_steal_pointer(&file);
    refuse_syntax(&parser, name, text, error);
    return NULL;
}

static gboolean join_surrogates(const GMatchInfo *match, GString *joined, void *context G_GNUC_UNUSED) {
    g_autofree char *high = g_match_info_fetch(match, 1), *low = g_match_info_fetch(match, 2);
    g_string_append_printf(joined, "\\U%08lx",
                           0x10000 + ((strtoul(high, NULL, 16) & 0x3ff) << 10 | (strtoul(low, NULL, 16) & 0x3ff)));
    return false;
}

// JSON escapes a character beyond U+FFFF as two surrogates, and libyaml takes it only as one \U escape.
static char *json_as_yaml(const char *json) {
    g_autoptr(GRegex) pair =
        g_regex_new("\\\\\\\\(*SKIP)(*FAIL)|\\\\u((?i)d[89ab][[:xdigit:]]{2})\\\\u((?i)d[c-f][[:xdigit:]]{2})",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(pair, json, -1, 0, 0, join_surrogates, NULL, NULL);
}

YamlFile *yaml_file_read(Input *input, GError **error) {
    Window window;
    if (!input_peek(input, MOST_BYTES + 1, &window, error)) return NULL;
    if (window.length > MOST_BYTES) {
        fail_input(error, "%s: over the limit of %d MiB for a YAML file", input_name(input), MOST_BYTES >> 20);
        return NULL;
    }
    bool is_json = window.bytes[strspn(window.bytes, " \t\r\n")] == '{' && strlen(window.bytes) == window.length;
    g_autofree char *yaml = is_json ? json_as_yaml(window.bytes) : NULL;
    return yaml ? yaml_file_from_text(input_name(input), yaml, strlen(yaml), error)
                : yaml_file_from_text(input_name(input), window.bytes, window.length, error);
}

void yaml_file_free(YamlFile *file) {
    if (!file) return;
    yaml_document_delete(&file->document);
    g_free(file->name);
    g_free(file);
}

const char *yaml_file_text(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error) {
    const char *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
    if (text && *text && strlen(text) == node->data.scalar.length) return text;
    fail_at(error, file, node, "%s needs %s", key, text ? "a value" : "a single value; quote text that has [ or {");
    return NULL;
}

size_t yaml_file_length(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error) {
    size_t length =
        node->type == YAML_SEQUENCE_NODE ? node->data.sequence.items.top - node->data.sequence.items.start : 0;
    if (length == 0) fail_at(error, file, node, "%s needs a list, with a dash before each item", key);
    return length;
}

const yaml_node_t *yaml_file_find(const YamlFile *file, const yaml_node_t *node, const char *key) {
    if (node->type != YAML_MAPPING_NODE) return NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++)
        if (g_strcmp0(yaml_file_text(file, yaml_file_node(file, pair->key), "a key", NULL), key) == 0)
            return yaml_file_node(file, pair->value);
    return NULL;
}

// Keys that a merged mapping brings give way to those already set.
static bool take_fields(const YamlFile *file, const yaml_node_t *node, const Choices *keys, const yaml_node_t **values,
                        GPtrArray *merged, GError **error) {
    uint64_t seen = 0;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_file_node(file, pair->key), *value = yaml_file_node(file, pair->value);
        const char *name = yaml_file_text(file, key, "a key", error);
        if (!name) return false;
        if (strcmp(name, "<<") == 0) {
            g_ptr_array_add(merged, (void *)value);
            continue;
        }
        size_t index;
        if (!choose(keys, "key", name, &index, error)) return yaml_file_blame(file, key, NULL, error);
        if (seen >> index & 1) return fail_at(error, file, key, "%s is given twice; is a dash missing?", name);
        seen |= (uint64_t)1 << index;
        if (!values[index]) values[index] = value;
    }
    return true;
}

bool yaml_file_fields(const YamlFile *file, const yaml_node_t *node, const char *noun, const Choices *keys,
                      const yaml_node_t **values, GError **error) {
    g_autoptr(GPtrArray) mappings = g_ptr_array_new();
    g_ptr_array_add(mappings, (void *)node);
    for (size_t i = 0; i < mappings->len; i++) {
        const yaml_node_t *mapping = mappings->pdata[i];
        if (mappings->len > MOST_MERGED) return fail_at(error, file, node, "over the limit of %d merges", MOST_MERGED);
        if (mapping->type != YAML_MAPPING_NODE) {
            g_autofree char *list = choices_listed(keys);
            return fail_at(error, file, mapping, "%s should be written as `key: value`, with %s", noun, list);
        }
        if (!take_fields(file, mapping, keys, values, mappings, error)) return false;
    }
    return true;
}

bool parse_flag(const char *text, bool *flag, GError **error) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        *flag = i % 2;
        if (g_ascii_strcasecmp(text, WORDS[i]) == 0) return true;
    }
    return fail_input(error, "'%s' should be true or false", text);
}

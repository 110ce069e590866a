// A YAML file as libyaml's tree, within limits, and with errors that name the file and line.
#pragma once

#include "base/choice.h"
#include "base/input.h"

#include <yaml.h>

typedef struct {
    char *name;
    yaml_document_t document;
} YamlFile;

YamlFile *yaml_file_read(Input *input, GError **error);

// A NUL follows the text.
YamlFile *yaml_file_from_text(const char *name, const char *text, size_t length, GError **error);

void yaml_file_free(YamlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlFile, yaml_file_free)

// Node 1 is the root, which is always there.
static inline const yaml_node_t *yaml_file_node(const YamlFile *file, int number) {
    return &file->document.nodes.start[number - 1];
}

#define fail_at(error, file, node, ...) (fail_input(error, __VA_ARGS__), yaml_file_blame(file, node, NULL, error))

// Puts the file, the node's line and any `key` before an error that is set. Is false.
static inline bool yaml_file_blame(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error) {
    return fail_within(error, "%s:%zu: %s%s", file->name, node->start_mark.line + 1, key ? key : "", key ? ": " : "");
}

// Sorts a mapping into `values`, one for each of `keys`, which start as NULL. Any other key is an error, and so is one
// given twice. `<<` merges another mapping in. `noun` is what the mapping describes, such as "a step".
bool yaml_file_fields(const YamlFile *file, const yaml_node_t *node, const char *noun, const Choices *keys,
                      const yaml_node_t **values, GError **error);

// The value of one key, whatever other keys there are; NULL if `node` is no mapping with that key. A file's version is
// read so, since a later version may have keys of its own.
const yaml_node_t *yaml_file_find(const YamlFile *file, const yaml_node_t *node, const char *key);

// The text of a single value, or NULL with an error.
const char *yaml_file_text(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error);

// The length of a list that has something in it, or 0 with an error.
size_t yaml_file_length(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error);

static inline const yaml_node_t *yaml_file_item(const YamlFile *file, const yaml_node_t *list, size_t index) {
    return yaml_file_node(file, list->data.sequence.items.start[index]);
}

bool parse_flag(const char *text, bool *flag, GError **error);

// Reads a value with one of the parse_ functions. A NULL node leaves `result` as it is.
#define yaml_file_parse(file, node, key, parse, result, error)                                                         \
    (!(node) ||                                                                                                        \
     (yaml_file_text(file, node, key, error) &&                                                                        \
      (parse((const char *)(node)->data.scalar.value, result, error) || yaml_file_blame(file, node, key, error))))

#include "base/stacks.h"

#include "base/hash.h"

#include <string.h>

typedef struct {
    const char *text;
    size_t length;
    Function function;
    Stack alone; // the stack of this function with no caller, once there is one
} Name;

typedef struct {
    Stack caller;
    Function top;
} Frame;

struct Stacks {
    GPtrArray *names; // Name, by Function
    GHashTable *name_set;
    GArray *frames;
    GHashTable *stack_of_frame; // a frame fits in the key pointer; only those that stacks_push cannot find nearer
};

G_STATIC_ASSERT(sizeof(gpointer) >= sizeof(Frame));

static guint hash_frame(gconstpointer frame) {
    return hash_word(GPOINTER_TO_SIZE(frame));
}

static uint64_t mix_word(uint64_t hash, const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    hash = (hash ^ word) * HASH_FACTOR;
    return hash ^ hash >> 32;
}

// Eight bytes at a time, since C++ and Java names are long and g_str_hash takes one. The last word overlaps.
static guint hash_name(gconstpointer key) {
    const Name *name = key;
    const size_t word = sizeof(uint64_t);
    uint64_t hash = name->length;
    if (name->length < word) {
        for (size_t i = 0; i < name->length; i++) hash = hash << 8 | (uint8_t)name->text[i];
        return hash_word(hash);
    }
    for (size_t i = 0; i + word < name->length; i += word) hash = mix_word(hash, name->text + i);
    return (guint)mix_word(hash, name->text + name->length - word);
}

static gboolean names_equal(gconstpointer a, gconstpointer b) {
    const Name *first = a, *second = b;
    return first->length == second->length && memcmp(first->text, second->text, first->length) == 0;
}

Stacks *stacks_new(void) {
    Stacks *stacks = g_new(Stacks, 1);
    *stacks = (Stacks){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(hash_name, names_equal),
                       g_array_new(false, true, sizeof(Frame)), g_hash_table_new(hash_frame, NULL)};
    g_array_set_size(stacks->frames, 1);
    return stacks;
}

void stacks_free(Stacks *stacks) {
    if (!stacks) return;
    g_hash_table_unref(stacks->name_set);
    g_hash_table_unref(stacks->stack_of_frame);
    g_ptr_array_unref(stacks->names);
    g_array_unref(stacks->frames);
    g_free(stacks);
}

Function stacks_intern_bytes(Stacks *stacks, const char *text, size_t length) {
    const Name *known = g_hash_table_lookup(stacks->name_set, &(Name){.text = text, .length = length});
    if (known) return known->function;
    Name *name = g_malloc0(sizeof *name + length + 1);
    *name = (Name){memcpy(name + 1, text, length), length, stacks->names->len, STACK_EMPTY};
    g_hash_table_add(stacks->name_set, name);
    g_ptr_array_add(stacks->names, name);
    return name->function;
}

Function stacks_intern(Stacks *stacks, const char *name) {
    return stacks_intern_bytes(stacks, name, strlen(name));
}

static Stack add_frame(Stacks *stacks, Frame frame) {
    return g_array_append_val(stacks->frames, frame)->len - 1;
}

// Most stacks have no caller, or were made right after their caller. Neither kind needs the table, which is slow once
// it outgrows the cache.
Stack stacks_push(Stacks *stacks, Stack caller, Function function) {
    Frame frame = {caller, function};
    if (caller == STACK_EMPTY) {
        Name *name = g_ptr_array_index(stacks->names, function);
        if (name->alone == STACK_EMPTY) name->alone = add_frame(stacks, frame);
        return name->alone;
    }
    Stack next = caller + 1;
    if (next == stacks->frames->len) return add_frame(stacks, frame);
    if (stacks_caller(stacks, next) == caller && stacks_top(stacks, next) == function) return next;
    gpointer key = GSIZE_TO_POINTER((gsize)caller << 32 | function);
    Stack known = GPOINTER_TO_UINT(g_hash_table_lookup(stacks->stack_of_frame, key));
    if (known != STACK_EMPTY) return known;
    g_hash_table_insert(stacks->stack_of_frame, key, GUINT_TO_POINTER(stacks->frames->len));
    return add_frame(stacks, frame);
}

size_t stacks_function_count(const Stacks *stacks) {
    return stacks->names->len;
}

size_t stacks_count(const Stacks *stacks) {
    return stacks->frames->len;
}

const char *stacks_name(const Stacks *stacks, Function function) {
    return ((const Name *)g_ptr_array_index(stacks->names, function))->text;
}

Function stacks_top(const Stacks *stacks, Stack stack) {
    return g_array_index(stacks->frames, Frame, stack).top;
}

Stack stacks_caller(const Stacks *stacks, Stack stack) {
    return g_array_index(stacks->frames, Frame, stack).caller;
}

uint32_t *stacks_depths(const Stacks *stacks) {
    uint32_t *depths = g_new0(uint32_t, stacks_count(stacks));
    for (Stack stack = 1; stack < stacks_count(stacks); stack++)
        depths[stack] = depths[stacks_caller(stacks, stack)] + 1;
    return depths;
}

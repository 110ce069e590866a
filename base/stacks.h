// Function names and call stacks, each stored once and known by a number.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Function;
typedef uint32_t Stack; // a caller's number is always below its callees'

#define STACK_EMPTY ((Stack)0)

typedef struct Stacks Stacks;

Stacks *stacks_new(void);
void stacks_free(Stacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

// Names may hold any bytes but NUL; whatever writes them out makes them safe.
Function stacks_intern(Stacks *stacks, const char *name);
Function stacks_intern_bytes(Stacks *stacks, const char *text, size_t length);
Stack stacks_push(Stacks *stacks, Stack caller, Function function);

size_t stacks_function_count(const Stacks *stacks);
size_t stacks_count(const Stacks *stacks); // with the empty one
const char *stacks_name(const Stacks *stacks, Function function);
Function stacks_top(const Stacks *stacks, Stack stack);
Stack stacks_caller(const Stacks *stacks, Stack stack);

// How many frames each stack has. The caller frees them.
uint32_t *stacks_depths(const Stacks *stacks);

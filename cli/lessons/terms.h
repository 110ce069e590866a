// The words that the handout explains where it first uses them.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    const char *pattern; // a regular expression for the start of a word, in any case
    const char *meaning;
} Term;

extern const Term TERMS[];
extern const size_t TERM_COUNT;

// Bit i stands for TERMS[i].
typedef uint64_t TermSet;

TermSet terms_in(const char *text);

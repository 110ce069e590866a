// What the web pages draw of a result, as JSON. The scripts beside this file only draw it.
#pragma once

#include "base/choice.h"
#include "cli/output/document.h"
#include "experiments/simulate/simulate.h"

// Those from PICTURE_WINDOWS on are drawn from a view's part of the document, which has the picture's name.
typedef enum {
    PICTURE_SIGNAL,
    PICTURE_CLOCK,
    PICTURE_TIMING,
    PICTURE_ESTIMATES,
    PICTURE_INTERVALS,
    PICTURE_SHARES,
    PICTURE_WINDOWS,
    PICTURE_SPECTRUM,
    PICTURE_LATENCY,
    PICTURE_CORRELATION,
    PICTURE_TRACING,
    PICTURE_KINDS
} PictureKind;

extern const Choices PICTURE_CHOICES;

// A bit for each kind.
typedef unsigned PictureSet;
#define EVERY_PICTURE ((1U << PICTURE_KINDS) - 1)
#define VIEW_PICTURES (EVERY_PICTURE >> PICTURE_WINDOWS << PICTURE_WINDOWS)

// Adds the followed function's figures, and the wanted pictures that are no view's.
bool put_pictures(json_object *object, const Study *study, const Result *result, size_t function, PictureSet wanted,
                  Progress progress, GError **error);

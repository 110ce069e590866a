// Results, and what they were run with, as parts of a document.
#pragma once

#include "cli/output/document.h"
#include "experiments/simulate/study.h"

// The sampler and the run: enough, with the document's settings, to reproduce them.
void put_setup(json_object *object, const Setup *setup);
json_object *put_resonance(json_object *object, const Resonance *resonance); // returns what it adds
void put_machine(json_object *object, const Machine *machine);

// Adds `key`, and its Monte Carlo error as `key`_se.
void put_figure(json_object *object, const char *key, Figure figure);

// Adds an element to "results", and returns it. Its "functions" are lazy rows.
json_object *append_result(json_object *results, const Study *study, const Result *result);

// A sweep's "results" as lazy rows, each with its number as "point". The study must last as long as the document.
void put_points(json_object *object, const Study *study, GPtrArray *results, uint64_t first, uint64_t step);

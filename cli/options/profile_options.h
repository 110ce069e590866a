// The options with which analyze and compare read profiles.
#pragma once

#include "cli/command.h"
#include "experiments/analyze/analyze.h"

extern const OptionGroup PROFILE_OPTIONS;

typedef struct {
    double confidence;
    uint64_t top; // functions in the table and the plot
} ProfileView;

bool read_view(const Arguments *arguments, ProfileView *view, GError **error);

// --precision, 1% unless given.
bool read_precision(const Arguments *arguments, double *precision, GError **error);

// Reads the options, notes them in the settings, and opens each of `paths`, which ends with NULL. Gives Analysis.
GPtrArray *open_profiles(const Arguments *arguments, const char *const *paths, ProfileView *view, Report *report,
                         GError **error);

// Writes the file that --folded names, if any. The first `before` of the analyses are those before a change, or all.
bool write_folded(const Arguments *arguments, const GPtrArray *analyses, size_t before, Report *report, GError **error);

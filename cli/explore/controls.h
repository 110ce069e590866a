// Between the page's controls and simulate's options. A request sets the controls and nothing else, so it can name no
// file; every other option is as the command line gave it.
#pragma once

#include "cli/options/model_options.h"

typedef struct {
    const Arguments *arguments;       // of the command line
    const OptionGroup *const *groups; // those of them that are simulate's
    const Model *model;               // what they describe
} Start;

// What the page needs to lay out its controls, and their first values.
json_object *controls_document(const Start *start);

typedef struct {
    GStrv words; // simulate's options, as NAME and VALUE or a switch alone
    ModelDefaults defaults;
} Settings;

bool read_controls(const Start *start, GHashTable *query, Settings *settings, GError **error);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

// The command that gives the same result. The caller frees it.
char *settings_command(const Settings *settings);

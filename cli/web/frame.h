// A frame is one run of `simulate`, with all that a page draws of it. explore makes one for each move of a control,
// and the handout holds one for each stop of a slider.
#pragma once

#include "cli/options/model_options.h"
#include "cli/web/pictures.h"

typedef struct {
    const char *const *words; // simulate's options
    ModelDefaults defaults;
    const char *function; // to follow. Where it is NULL or unknown, the one that the conclusion names
    PictureSet pictures;
    bool concluded; // with the command's page, conclusion and views, which take further runs
    double budget;  // of work, where it is not concluded; fewer trials make the frame rough. 0 for the command's own
} FrameRequest;

json_object *frame_run(const FrameRequest *request, Progress progress, GError **error);

// What Austin's text and its binary MOJO share. Each sample has the microseconds since its thread's sample before.
#pragma once

#include "samples/builder.h"

typedef struct {
    Builder *builder;
    bool skips_idle; // so its gaps do not add up to the time
    double now_us;
    GArray *gaps_us; // the first ones
} Austin;

Austin austin_start(Builder *builder);
void austin_clear(Austin *austin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Austin, austin_clear)

bool austin_read_setting(Austin *austin, const char *key, const char *value, GError **error);
bool austin_add_sample(Austin *austin, CallPath path, Thread *thread, double gap_us, GError **error);
void austin_finish(Austin *austin);

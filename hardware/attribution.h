// Gives each sample the label of its instruction address, and holds that against the player's log.
#pragma once

#include "hardware/recorder.h"
#include "samples/tally.h"

typedef struct {
    uint64_t samples, agreed; // of those that the address or the log gives to a function
    uint64_t while_counted;   // stamped in a step that counts toward a share
    // Seconds, as doubles: for a sample that disagrees, how long before it the function that it blames last ran.
    // Negative where that function's next turn is nearer.
    GArray *skids;
} Attribution;

// The player has a piece for each label.
static inline Label label_at_address(const Player *player, uint64_t address) {
    size_t piece = code_piece_at(player->code, address);
    return piece < player->timeline->labels->count ? piece : LABEL_NONE;
}

// Refills `tally`, and adds to `attribution`.
void attribute_samples(const Player *player, const Recording *recording, Tally *tally, Attribution *attribution);

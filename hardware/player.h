// Plays a workload on this CPU: each step spins in its own piece of code until its deadline, or really sleeps.
#pragma once

#include "base/progress.h"
#include "hardware/code.h"
#include "hardware/stopwatch.h"
#include "sim/setup.h"

enum { MOST_PLAYED_FRAMES = 100 }; // perf keeps 127, and the player has a few of its own

typedef enum {
    PIECE_PER_LABEL,   // an address alone gives a sample's label
    PIECE_PER_FUNCTION // callers call their callees, so an outside profiler finds whole stacks
} Pieces;

typedef struct {
    Time begin, end;
    uint32_t activity;
} Played;

// The program stopped at `begin`, had the CPU again at `back`, and went on at `end` once its companion was done.
typedef struct {
    Time begin, back, end;
    bool slept;
} Pause;

// Whoever records a run from inside the player's thread.
typedef struct Companion {
    GArray *steps, *pauses; // Played and Pause, which the player appends
    const void *watched;    // a 64-bit word
    Time next_look;
    // Called after each pause, at `next_look`, and whenever the word differs from the value that it last returned.
    uint64_t (*attend)(struct Companion *companion);
} Companion;

typedef struct {
    const IndexedTimeline *timeline;
    bool sleeps;
    Code *code;
    Stopwatch watch;
    Cursor *cursor;     // NULL where the workload has threads, which thread_player.h plays
    GArray *calls;      // Call: a list for each activity, ending with NULL
    size_t *first_call; // by activity
    // Of the last run.
    Time *spent; // by activity
    Time length;
    Time absent; // see SHORTEST_ABSENCE
} Player;

// Under a CPU clock, and for an outside profiler, blocked steps sleep. Otherwise they spin, to keep a timer running.
Player *player_new(const IndexedTimeline *timeline, Pieces pieces, GError **error);
void player_free(Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Player, player_free)

// For a Spin.
uint64_t player_longest_stride(const Player *player);

// Gets ready to play the program that a simulation's trial of this number would. This may take a while.
void player_prepare(Player *player, const Setup *setup, uint64_t trial);

// Starts at the stopwatch's time 0. `companion` may be NULL.
bool player_play(Player *player, const Setup *setup, Companion *companion, Progress progress, GError **error);

// Each function's share of the last run, as it really went.
void player_true_shares(const Player *player, double *shares);

// What the timeline asks for: each function's time in the window, and then their total.
void player_planned_ticks(const Player *player, const Setup *setup, uint64_t trial, uint64_t *ticks);

// How long the last run spent in steps that count toward a share, less its absences.
Time player_counted_time(const Player *player);

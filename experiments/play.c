#include "experiments/play.h"

#include "experiments/simulate/simulate.h"
#include "hardware/thread_player.h"

void played_run_clear(PlayedRun *run) {
    g_free(run->shares);
    g_free(run->planned);
}

static bool play_one_thread(Player *player, const Setup *setup, Progress progress, PlayedRun *run, GError **error) {
    size_t count = player->timeline->labels->function_count;
    player_prepare(player, setup, 0);
    stopwatch_reset(&player->watch, 0);
    if (!player_play(player, setup, NULL, progress, error)) return false;
    g_autofree uint64_t *ticks = g_new(uint64_t, count + 1);
    player_planned_ticks(player, setup, 0, ticks);
    for (size_t i = 0; i < count; i++) run->planned[i] = (double)ticks[i] / (double)ticks[count];
    return true;
}

static bool play_threads(Player *player, const Study *study, Setup setup, Progress progress, PlayedRun *run,
                         GError **error) {
    ThreadConditions conditions;
    if (!player_play_threads(player, &setup, 0, (ThreadHooks){0}, progress, &conditions, error)) return false;
    run->waited = conditions.waited;
    // The plan is the simulator's truth, which needs no samples.
    setup.sampler.period = setup.duration;
    Study once = study_aside(study, 1);
    g_autofree Result *result = simulate(&once, &setup, (Progress){progress.report, 1, 1}, error);
    for (size_t i = 0; result && i < result->function_count; i++) run->planned[i] = result->functions[i].true_share;
    return result != NULL;
}

bool play(Player *player, const Study *study, const Setup *setup, Progress progress, PlayedRun *run, GError **error) {
    size_t count = player->timeline->labels->function_count;
    *run = (PlayedRun){g_new(double, count), g_new0(double, count), 0};
    bool done = workload_has_threads(study->workload) ? play_threads(player, study, *setup, progress, run, error)
                                                      : play_one_thread(player, setup, progress, run, error);
    if (done) player_true_shares(player, run->shares);
    return done;
}

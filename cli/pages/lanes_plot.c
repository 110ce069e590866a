#include "cli/pages/lanes_plot.h"

#include "cli/output/table.h"
#include "cli/output/text.h"
#include "experiments/simulate/replays.h"
#include "workloads/thread_layout.h"

// A lane is drawn in this many cells, each as what filled most of it, so any number of steps makes a small script.
enum { CELLS = 400, NAME_WIDTH = 14 };
typedef enum { IN_FUNCTION, IN_OTHERS, NO_CPU, KINDS } Kind;

#define BARS(height, colour) "using 1:2:3:(" height ") with boxxyerror fillstyle solid noborder linetype " colour

static const struct {
    const char *title, *terminal, *picture;
} STYLES[] = {[IN_FUNCTION] = {NULL, "using 1:2 with points pointtype '='", BARS("0.3", "4")},
              [IN_OTHERS] = {"others", "using 1:2 with points pointtype '-'", BARS("0.3", "8")},
              [NO_CPU] = {"no CPU", "using 1:2 with points pointtype '.'", BARS("0.06", "7")}};

typedef struct {
    float time[CELLS][KINDS];
    bool sampled[CELLS];
    double total;
} Lane;

typedef struct {
    const IndexedTimeline *timeline;
    size_t function;
    double cell;  // its length
    Lane **lanes; // by thread, once it has done something
} Canvas;

static Lane *lane_of(const Canvas *canvas, uint32_t thread) {
    return canvas->lanes[thread] ? canvas->lanes[thread] : (canvas->lanes[thread] = g_new0(Lane, 1));
}

static void add_span(void *context, const ThreadSpan *span) {
    const Canvas *canvas = context;
    Label label = canvas->timeline->true_label[span->activity];
    bool followed = label_credits(canvas->timeline->labels, label, canvas->function);
    if (span->state == THREAD_BLOCKED && !followed) return;
    Kind kind = span->state == THREAD_READY ? NO_CPU : followed ? IN_FUNCTION : IN_OTHERS;
    Lane *lane = lane_of(canvas, span->thread);
    double from = (double)span->begin / canvas->cell, to = (double)span->end / canvas->cell;
    lane->total += to - from;
    for (size_t i = (size_t)from; i < CELLS && (double)i < to; i++)
        lane->time[i][kind] += (float)(fmin(to, (double)i + 1) - fmax(from, (double)i));
}

static void add_sample(void *context, const SimulatedSample *sample) {
    const Canvas *canvas = context;
    size_t cell = (size_t)((double)sample->time / canvas->cell);
    if (cell < CELLS) lane_of(canvas, sample->thread)->sampled[cell] = true;
}

// KINDS where the thread did nothing.
static Kind kind_of_cell(const Lane *lane, size_t cell) {
    Kind most = 0;
    for (Kind kind = 1; kind < KINDS; kind++) most = lane->time[cell][kind] > lane->time[cell][most] ? kind : most;
    return lane->time[cell][most] > 0 ? most : KINDS;
}

// The points off the axes keep a block from being empty.
static void write_blocks(Plot *plot, const Canvas *canvas, ThreadLanes *lanes) {
    double unit = canvas->cell / (double)axis_unit(lanes->span);
    for (Kind kind = 0; kind < KINDS; kind++) {
        plot_add(plot, "$lanes%zu_%u << END\n-1 -9 0", lanes->number, kind);
        for (size_t row = 0; row < lanes->count; row++) {
            const Lane *lane = canvas->lanes[lanes->threads[row]];
            for (size_t first = 0, end; first < CELLS; first = end + 1) {
                for (end = first; end < CELLS && kind_of_cell(lane, end) == kind; end++)
                    if (plot->in_terminal) plot_add(plot, "%g %zu", ((double)end + 0.5) * unit, row);
                if (end > first && !plot->in_terminal)
                    plot_add(plot, "%g %zu %g", (double)(first + end) / 2 * unit, row,
                             (double)(end - first) / 2 * unit);
                lanes->has_waits |= end > first && kind == NO_CPU;
            }
        }
        plot_add(plot, "END");
    }
    plot_add(plot, "$samples%zu << END\n-1 -1", lanes->number);
    for (size_t row = 0; row < lanes->count; row++)
        for (size_t cell = 0; cell < CELLS; cell++)
            if (canvas->lanes[lanes->threads[row]]->sampled[cell])
                plot_add(plot, "%g %zu", ((double)cell + 0.5) * unit, row);
    plot_add(plot, "END");
}

static int by_number(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

// The busiest, in the workload's order.
static void choose_lanes(const Canvas *canvas, size_t threads, ThreadLanes *lanes) {
    g_autofree double *sizes = g_new(double, threads);
    for (size_t i = 0; i < threads; i++) sizes[i] = canvas->lanes[i] ? canvas->lanes[i]->total : NAN;
    g_autofree Shortlist *busiest = shortlist(sizes, threads, MOST_LANES_SHOWN, IN_ORDER_IF_ALL_FIT);
    for (lanes->count = 0; lanes->count < busiest->count; lanes->count++)
        lanes->threads[lanes->count] = busiest->rows[lanes->count];
    qsort(lanes->threads, lanes->count, sizeof *lanes->threads, by_number);
    lanes->left_out = busiest->left_out;
}

bool gather_lanes(Plot *plot, const Study *study, const Setup *setup, size_t function, Progress progress,
                  ThreadLanes *lanes, GError **error) {
    size_t threads = study->workload->threads->len;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(all, (int)threads);
    lanes->span = setup->duration;
    Canvas canvas = {study_timeline(study, &setup->sampler, NULL), function, (double)lanes->span / CELLS,
                     (Lane **)all->pdata};
    if (!replay_threads(study, setup, 0, (Callbacks){NULL, add_sample, &canvas, add_span}, progress, error))
        return false;
    choose_lanes(&canvas, threads, lanes);
    write_blocks(plot, &canvas, lanes);
    return true;
}

void draw_lanes(Panels *panels, const Workload *workload, const ThreadLanes *lanes, const char *name) {
    Plot *plot = panels->plot;
    g_autofree char *title = lanes->left_out ? g_strdup_printf("The %zu busiest of %zu threads", lanes->count,
                                                               lanes->count + lanes->left_out)
                                             : g_strdup("Each thread");
    g_autoptr(GString) names = g_string_new(NULL);
    size_t widest = 0;
    for (size_t row = 0; row < lanes->count; row++) {
        g_autofree char *whole = thread_name(workload, lanes->threads[row]), *fitted = text_fitted(whole, NAME_WIDTH);
        widest = MAX(widest, text_width(fitted));
        g_string_append_printf(names, "%s%s %zu", row ? ", " : "", plot_quote(plot, "%s", fitted), row);
    }
    panel_start_over_time(panels, title, lanes->span, "", (int)lanes->count + 1);
    panel_widen_margin(panels, widest);
    if (!plot->in_terminal) plot_add(plot, "set key samplen 1 width -1");
    plot_add(plot, "set yrange [%zu:-1]; set ytics (%s)", lanes->count, names->str);
    plot_add(plot, "plot \\");
    for (int kind = lanes->has_waits ? NO_CPU : IN_OTHERS; kind >= 0; kind--)
        plot_add(plot, "  $lanes%zu_%d %s title %s, \\", lanes->number, kind,
                 plot->in_terminal ? STYLES[kind].terminal : STYLES[kind].picture,
                 plot_name(plot, kind == IN_FUNCTION ? name : STYLES[kind].title, NAME_WIDTH));
    plot_add(plot, "  $samples%zu with points %s title 'sample'", lanes->number, ink_points(plot, INK_FIRST));
}

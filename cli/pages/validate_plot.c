#include "cli/pages/validate_page.h"

#include <gsl/gsl_histogram.h>

enum { BINS = 21 };

// In percentage points.
static double error_at(const Validation *validation, const GArray *errors, size_t run) {
    return 100 * g_array_index(errors, RunErrors, run).of[validation->difference.function];
}

static void widen(Interval *range, const Validation *validation, const GArray *errors) {
    for (size_t run = 0; run < errors->len; run++) {
        double error = error_at(validation, errors, run);
        *range = (Interval){fmin(range->low, error), fmax(range->high, error)};
    }
}

// Two data blocks: $NAME with each error, and $NAME_bins with the percentage of runs in each bin.
static void add_blocks(Plot *plot, const char *name, const Validation *validation, const GArray *errors,
                       Interval range) {
    gsl_histogram *bins = gsl_histogram_alloc(BINS);
    gsl_histogram_set_ranges_uniform(bins, range.low, range.high);
    // The ends carry the cumulative curve across the whole axis.
    plot_add(plot, "$%s << END\n%g 0\n%g 0", name, range.low, range.high);
    for (size_t run = 0; run < errors->len; run++) {
        plot_add(plot, "%g %g", error_at(validation, errors, run), 100.0 / errors->len);
        gsl_histogram_accumulate(bins, error_at(validation, errors, run), 100.0 / errors->len);
    }
    plot_add(plot, "END\n$%s_bins << END", name);
    for (size_t bin = 0; bin < BINS; bin++)
        plot_add(plot, "%g %g", (bins->range[bin] + bins->range[bin + 1]) / 2, bins->bin[bin]);
    plot_add(plot, "END");
    gsl_histogram_free(bins);
}

static void draw_row(Plot *plot, const Validation *validation) {
    const Result *result = validation->measured->result;
    Interval range = {-0.05, 0.05};
    widen(&range, validation, validation->errors);
    widen(&range, validation, validation->predicted_errors);
    double margin = (range.high - range.low) / (2 * BINS - 2), bin_width = 2 * margin;
    range = (Interval){range.low - margin, range.high + margin};
    add_blocks(plot, "measured", validation, validation->errors, range);
    add_blocks(plot, "predicted", validation, validation->predicted_errors, range);
    plot_add(plot, "set xrange [%g:%g]; set xlabel 'estimate less true share of '.%s.' (points)'", range.low,
             range.high,
             plot_name(plot, result->functions[validation->judged[validation->difference.function]].name, 20));
    plot_add(plot, "set title %s; set ylabel '%% of runs'; set yrange [0:*]",
             plot_quote(plot, "%s: %s", setup_text(&result->setup).text, verdict_name(validation->verdict)));
    if (plot->in_terminal) {
        plot_add(plot,
                 "unset ylabel; plot $predicted_bins with points pointtype '-' title 'predicted', "
                 "$measured_bins using 1:($2 > 0 ? $2 : NaN) with points pointtype 'o' title 'measured (%% of runs)'");
        return;
    }
    plot_add(plot,
             "plot $predicted_bins using 1:2:(%g) with boxes fill solid 0.35 noborder linetype 1 title 'predicted', "
             "$measured_bins using 1:2:(%g) with boxes fill solid 1 noborder linetype 2 title 'measured'",
             0.94 * bin_width, 0.4 * bin_width);
    plot_add(plot, "set title %s; set ylabel '%% of runs at or below'; set yrange [-2:102]",
             plot_quote(plot, "RMSE %s measured, %s predicted", percent_text(validation->difference.rmse).text,
                        percent_text(validation->difference.rmse_predicted).text));
    plot_add(plot, "plot $predicted smooth cumulative with steps linetype 1 linewidth 2 title 'predicted', "
                   "$measured smooth cumulative with steps linetype 2 linewidth 2 title 'measured'");
}

static bool has_errors(const Validation *validation) {
    return validation->errors->len > 0 && validation->predicted_errors->len > 0;
}

void plot_validations(Plot *plot, const Workload *workload, const GPtrArray *validations) {
    int rows = 0;
    for (size_t i = 0; i < validations->len; i++) rows += has_errors(validations->pdata[i]);
    if (rows == 0) return;
    plot->height = plot->in_terminal ? 500 * rows : 40 + 380 * rows;
    plot_add(plot, "set key below%s; set multiplot layout %d,%d title %s",
             plot->in_terminal ? "" : " height 1; set bmargin 6", rows, plot->in_terminal ? 1 : 2,
             plot_name(plot, plot->in_terminal ? "" : workload->name, 80));
    for (size_t i = 0; i < validations->len; i++)
        if (has_errors(validations->pdata[i])) draw_row(plot, validations->pdata[i]);
    plot_add(plot, "unset multiplot");
}

// --spectrum
#include "experiments/spectrum.h"
#include "cli/views/view.h"

enum { LABEL_BANDS = 2 }; // that a label covers on either side

static bool check(const Arguments *arguments, const Model *model G_GNUC_UNUSED, ViewSettings *settings G_GNUC_UNUSED,
                  GError **error) {
    return !argument_given(arguments, "event") ||
           fail_input(error, "--spectrum needs a sampler that goes by time, so it does not go with --event");
}

static ShortText frequency_text(double hertz) {
    return hertz > SECOND / (double)LONGEST_TIME ? rate_text(MAX(llround(SECOND / hertz), 1)) : (ShortText){"0 Hz"};
}

static void put_curve(json_object *object, const char *key, const Curve *curve) {
    json_object *inner = put_object(object, key);
    put_number(inner, "up_to_hz", curve->highest_frequency);
    json_object *amplitudes = put_array(inner, "amplitudes");
    for (size_t i = 0; i < SPECTRUM_BANDS; i++) append_number(amplitudes, curve->amplitudes[i]);
}

static void put_spectrum(json_object *document, const char *name, const Spectrum *spectrum) {
    json_object *object = put_object(document, "spectrum");
    put_text(object, "function", name);
    put_time(object, "span_s", spectrum->span);
    put_number(object, "rate_hz", spectrum->rate);
    put_number(object, "floor", spectrum->floor);
    json_object *lines = put_array(object, "lines");
    for (const SpectralLine *line = spectrum->lines; line < spectrum->lines + spectrum->line_count; line++) {
        json_object *row = append_object(lines);
        put_number(row, "harmonic", line->harmonic);
        put_number(row, "frequency_hz", line->frequency);
        put_number(row, "amplitude", line->amplitude);
        put_number(row, "alias_hz", line->alias);
        put_number(row, "sampled_amplitude", line->sampled);
    }
    put_curve(object, "signal", &spectrum->signal);
    put_curve(object, "samples", &spectrum->samples);
}

static void write_table(const RenderContext *render, const Spectrum *spectra) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < render->results->len; i++) {
        render_section(render, table, i, "a noise floor of %s", percent_text(round(1e5 * spectra[i].floor) / 1e5).text);
        for (const SpectralLine *line = spectra[i].lines; line < spectra[i].lines + spectra[i].line_count; line++) {
            table_row(table, "harmonic", isnan(line->harmonic) ? "-" : count_text(line->harmonic).text);
            table_factor(table, "frequency\n(Hz)", line->frequency);
            table_share(table, "true\namplitude", line->amplitude);
            table_factor(table, "folds\nto (Hz)", line->alias);
            table_share(table, "sampled\namplitude", line->sampled);
        }
    }
    report_table(render->report, table);
}

static void add_finding(GString *words, const Setup *setup, const Spectrum *spectrum) {
    const SpectralLine *strongest = NULL;
    size_t above = 0, folded = 0;
    for (const SpectralLine *line = spectrum->lines; line < spectrum->lines + spectrum->line_count; line++) {
        if (line->frequency <= spectrum->rate / 2) continue;
        above++;
        if (line->sampled < STANDS_OUT * spectrum->floor || line->sampled < line->amplitude / 4) continue;
        folded++;
        if (!strongest || line->amplitude > strongest->amplitude) strongest = line;
    }
    if (spectrum->line_count == 0)
        add_under(words, setup, "the signal has no clear lines to fold");
    else if (above == 0)
        add_under(words, setup,
                  "the strongest lines all lie below half the sampling rate, where they are seen as they are");
    else if (!strongest)
        add_under(words, setup, "none of the %zu lines above half the sampling rate comes back as a clear false line",
                  above);
    else
        add_under(words, setup, "%zu of the %zu lines above half the sampling rate %s from %s to %s%s", folded, above,
                  folded > 1 ? "come back as false ones, the strongest" : "comes back as a false one,",
                  frequency_text(strongest->frequency).text, frequency_text(strongest->alias).text,
                  strongest->alias == 0 ? ", where it spoils the share itself" : "");
}

// Jitter spreads a line into a hill, and a label must clear its top.
static double height_around(const Curve *curve, double frequency) {
    long middle = lround(frequency / curve->highest_frequency * (SPECTRUM_BANDS - 1));
    double height = 0;
    for (long band = MAX(middle - LABEL_BANDS, 0); band <= MIN(middle + LABEL_BANDS, SPECTRUM_BANDS - 1); band++)
        height = fmax(height, curve->amplitudes[band]);
    return height;
}

// Harmonics are numbered where they stand, or where they fold to.
static void draw_curve(Panels *panels, const char *title, const Spectrum *spectrum, bool sampled, double top) {
    static const char *const AXES[] = {"frequency (Hz)", "frequency (kHz)", "frequency (MHz)", "frequency (GHz)"};
    Plot *plot = panels->plot;
    const Curve *curve = sampled ? &spectrum->samples : &spectrum->signal;
    int thousands = (int)CLAMP(log10(curve->highest_frequency / 5) / 3, 0, 3);
    double unit = pow(1000, thousands), width = curve->highest_frequency / unit;
    panel_start(panels, title, AXES[thousands], "amplitude (%)", 9);
    plot_add(plot, "$curve%d << END\n0 0", panels->count);
    for (size_t i = 0; i < SPECTRUM_BANDS; i++)
        if (curve->amplitudes[i] > top / 500)
            plot_add(plot, "%g %g", (double)i / (SPECTRUM_BANDS - 1) * width, 100 * curve->amplitudes[i]);
    plot_add(plot, "END\nset xrange [%g:%g]", -width / 50, 1.01 * width);
    panel_y_range(panels, 0, 118 * top);
    for (const SpectralLine *line = spectrum->lines + spectrum->line_count; line-- > spectrum->lines;) {
        bool crowded = false;
        double place = sampled ? line->alias : line->frequency;
        for (const SpectralLine *other = spectrum->lines; other < line; other++)
            crowded |= fabs((sampled ? other->alias : other->frequency) - place) < curve->highest_frequency / 40;
        if (!isnan(line->harmonic) && !crowded)
            plot_add(plot, "set label '%.0f' at %g,%g center offset 0,%g front", line->harmonic, place / unit,
                     100 * height_around(curve, place), plot->in_terminal ? 1 : 0.7);
    }
    plot_add(plot, "plot $curve%d with impulses %s notitle", panels->count,
             ink_lines(plot, sampled ? INK_FIRST : INK_TRUTH));
}

static void draw(const RenderContext *render, const Spectrum *spectra, const char *name) {
    Panels panels = {.plot = render->report->plot};
    size_t count = render_plotted(render);
    double top = 1e-6;
    for (size_t band = 0; band < SPECTRUM_BANDS; band++)
        for (size_t i = 0; i < count; i++)
            top = fmax(top, fmax(spectra->signal.amplitudes[band], spectra[i].samples.amplitudes[band]));
    bool numbered = spectra->line_count && !isnan(spectra->lines->harmonic);
    g_autofree char *title =
        g_strdup_printf("The true signal of %s%s", name, numbered ? ", with its harmonics numbered" : "");
    draw_curve(&panels, title, spectra, false, top);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *sampling = sampling_words(model_setup(render->model, i));
        g_autofree char *own = g_strdup_printf("Its samples, up to half their rate: %s", sampling);
        draw_curve(&panels, own, &spectra[i], true, top);
    }
    panels_finish(&panels);
}

static bool show(const RenderContext *render, ViewSettings settings G_GNUC_UNUSED, GError **error) {
    g_autofree Spectrum *spectra = g_new0(Spectrum, render->results->len);
    g_autoptr(GString) words = g_string_new(NULL);
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        size_t function = render_function(render, result);
        if (!find_spectrum(&render->model->study, &result->setup, function, render->trials, &spectra[i],
                           render_progress(render, i), error))
            return fail_within(error, "--spectrum: ");
        put_spectrum(render_document(render, i), result->functions[function].name, &spectra[i]);
        add_finding(words, &result->setup, &spectra[i]);
    }
    const Result *first = render_result(render, 0);
    g_autofree char *name = name_words(first->functions[render_function(render, first)].name);
    render_heading(render, "The strongest frequencies of %s, and of its samples over %s.", name,
                   time_text(spectra->span).text);
    if (spectra->line_count > 0 || render->results->len > 1) write_table(render, spectra);
    report_conclusion(render->report, words->str);
    if (render->report->plot) draw(render, spectra, name);
    return true;
}

const View SPECTRUM_VIEW = {"spectrum", NULL, "results.spectrum.lines", check, show};

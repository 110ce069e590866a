#include "cli/options/model_options.h"

#include "cli/options/skid_option.h"
#include "sim/machine_file.h"
#include "workloads/load.h"

#include <math.h>
#include <string.h>

static const char *const IDLE_NAMES[] = {"keep", "drop"};
static const Choices IDLE_CHOICES = CHOICES(IDLE_NAMES);

const OptionGroup WORKLOAD_OPTIONS = {
    "Workload",
    (const Option[]){
        {"workload", "FILE",
         "a built-in's name, a workload file, a trace, or steps such as hot=200us,rest=800us (a 1 ms loop with a 20% "
         "function)",
         &BUILTIN_WORKLOADS},
        {"loop", "TIME", "start each pass on this period or rate, and idle until then", NULL},
        {"tid", "ID", "a trace's thread, as TID or PID:TID (the one with the most spans)", NULL},
        {"inclusive", NULL, "count a function whenever it is on the stack", NULL},
        {0},
    }};

const OptionGroup SAMPLER_OPTIONS = {
    "Sampler",
    (const Option[]){
        {"period", "TIME", "the time between samples (1ms)", NULL},
        {"rate", "RATE", "the same as a rate, such as 997Hz", NULL},
        {"sampler", "NAMES", "any of fixed, jitter, grid, poisson and sleep (fixed,jitter)", &SAMPLER_CHOICES},
        {"jitter", "PERCENT", "how far jitter and grid move a sample, of a period (5%)", NULL},
        {"profiler", "NAMES", "sample as these real profilers do; see simprof list profilers", &PRESET_CHOICES},
        {"clock", "NAME", "wall, or cpu, which stops while the program is blocked (wall)", &CLOCK_CHOICES},
        {"idle", "NAME", "keep or drop the samples of a blocked program (keep)", &IDLE_CHOICES},
        {"first", "NAME", "the first sample: random within a period, after one period, or at zero (random)",
         &FIRST_CHOICES},
        {"wakeup", "TIME", "how late the sleep sampler wakes (uniform:0:50us)", NULL},
        {"event", "NAME", "sample every --period of these events instead of by time", NULL},
        {0},
    }};

const OptionGroup DELIVERY_OPTIONS = {
    "After a sample is due",
    (const Option[]){
        {"tick", "TIME", "notice it only at the next kernel tick (0)", NULL},
        {"skid", "TIME",
         "read the stack this much later: a time, or a distribution such as uniform:0:50us; in a loop of instructions "
         "also 9instructions or 200cycles (0)",
         NULL},
        {"precise", NULL,
         "sample in hardware, as PEBS and IBS do: blame the very instruction, and let no step defer a sample or add "
         "skid",
         NULL},
        {"cost", "TIME", "what it costs: a time or a distribution (0)", NULL},
        {"slowdown", "PERCENT", "how much longer work takes after it, from cold caches (0)", NULL},
        {"slowdown-for", "TIME", "how much work is slowed (20us)", NULL},
        {"pace", "NAME", "clock: steps end at deadlines; work: cost delays what follows (clock; work for a trace)",
         &PACE_CHOICES},
        {"machine", "FILE", "use the timer that simprof calibrate measured (an ideal one)", NULL},
        {0},
    }};

const OptionGroup RUN_OPTIONS = {
    "Runs", (const Option[]){
                {"duration", "TIME", "the length of a run (10s, or a trace's length)", NULL},
                {"trials", "N", "how many runs (2000, or fewer where they would take long)", NULL},
                {"phase", "TIME", "start each run this far into the workload (at random)", NULL},
                {"interval", "NAMES", "see simprof list intervals (wilson,robust)", &INTERVAL_CHOICES},
                {"confidence", "PERCENT", "the intervals' level (95%)", NULL},
                {"seed", "N", "picks the random numbers (1)", NULL},
                {"threads", "N", "changes the speed, never the result (all cores)", NULL},
                {0},
            }};

static Workload *read_workload(const Arguments *arguments, Report *report, GError **error) {
    const char *source = argument_text(arguments, "workload");
    WorkloadRequest request = {source ? source : DEFAULT_WORKLOAD, 0, argument_text(arguments, "tid"),
                               report->progress};
    Workload *workload =
        argument_period(arguments, "loop", &request.loop, error) ? workload_load(&request, error) : NULL;
    if (!workload) return NULL;
    for (size_t i = 0; i < workload->warnings->len; i++)
        report_warning(report, "%s", (const char *)workload->warnings->pdata[i]);
    put_text(report->settings, "workload", request.source);
    if (request.loop) put_time(report->settings, "loop_s", request.loop);
    if (request.tid) put_text(report->settings, "tid", request.tid);
    put_flag(report->settings, "inclusive", argument_given(arguments, "inclusive"));
    return workload;
}

static bool parse_event_period(const char *text, Time *period, GError **error) {
    uint64_t events;
    if (!parse_count(text, &events, NULL) || events < 1 || events > LONGEST_TIME / EVENT / 10)
        return fail_input(error, "with --event, give a count of events such as 1000, not '%s'", text);
    *period = (Time)events * EVENT;
    return true;
}

// A bare rate can only mean one thing.
static bool parse_rate(const char *text, Time *period, GError **error) {
    double unused;
    g_autofree char *in_hertz = parse_number(text, &unused, NULL) ? g_strconcat(text, "Hz", NULL) : NULL;
    return parse_period(in_hertz ? in_hertz : text, period, error);
}

const char *period_option(const Arguments *arguments) {
    return argument_given(arguments, "rate") ? "rate" : "period";
}

TimeParser *period_parser(const Arguments *arguments) {
    return argument_given(arguments, "event")  ? parse_event_period
           : argument_given(arguments, "rate") ? parse_rate
                                               : parse_period;
}

bool parse_duration(const char *text, Time *duration, GError **error) {
    return parse_time(text, duration, error) &&
           (*duration > 0 || fail_input(error, "give a time above 0, such as 10s"));
}

bool check_jitter(const Sampler *sampler, GError **error) {
    const SamplerType *type = &SAMPLER_TYPES[sampler->kind];
    if (sampler->jitter <= type->most_jitter) return true;
    return fail_input(error, "--jitter: the %s sampler takes 0 to %s", type->name,
                      percent_text(type->most_jitter).text);
}

static bool check_combination(const Arguments *arguments, GError **error) {
    static const char *const CLASHES[][2] = {
        {"period", "rate"}, {"event", "rate"}, {"event", "clock"}, {"event", "profiler"}, {"event", "machine"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CLASHES); i++)
        if (argument_given(arguments, CLASHES[i][0]) && argument_given(arguments, CLASHES[i][1]))
            return fail_input(error, "--%s does not go with --%s; give one of them", CLASHES[i][0], CLASHES[i][1]);
    if (argument_given(arguments, "slowdown-for") && !argument_given(arguments, "slowdown"))
        return fail_input(error, "--slowdown-for needs --slowdown, such as --slowdown 50%%");
    return true;
}

static bool read_with(const Arguments *arguments, const char *name, TimeParser *parse, Time *time, GError **error) {
    const char *text = argument_text(arguments, name);
    return !text || parse(text, time, error) || fail_within(error, "--%s: ", name);
}

static bool parse_tick(const char *text, Time *tick, GError **error) {
    return parse_time(text, tick, NULL) || parse_period(text, tick, error);
}

static bool read_delivery(const Arguments *arguments, Sampler *sampler, GError **error) {
    sampler->slowdown_for = argument_given(arguments, "slowdown") ? 20 * MICROSECOND : 0;
    if (!read_with(arguments, "tick", parse_tick, &sampler->tick, error) ||
        !argument_distribution(arguments, "cost", &sampler->cost, error) ||
        !argument_fraction(arguments, "slowdown", &sampler->slowdown, error) ||
        !argument_time(arguments, "slowdown-for", &sampler->slowdown_for, error))
        return false;
    return (sampler->slowdown <= 100 && sampler->slowdown_for <= 60 * SECOND) ||
           fail_input(error, "--slowdown goes up to 10000%%, and --slowdown-for up to 60s");
}

// Explicit options win over what the setup already has from a preset.
static bool read_setup(const Arguments *arguments, bool swept, Setup *setup, GError **error) {
    Sampler *sampler = &setup->sampler;
    size_t clock = sampler->clock, idle = sampler->drop_idle, first = sampler->first, pace = setup->pace;
    if (!argument_choice(arguments, "clock", &clock, error) || !argument_choice(arguments, "idle", &idle, error) ||
        !argument_choice(arguments, "first", &first, error) || !argument_choice(arguments, "pace", &pace, error) ||
        !argument_time(arguments, "phase", &setup->phase, error) || !read_delivery(arguments, sampler, error))
        return false;
    sampler->event = g_intern_string(argument_text(arguments, "event"));
    sampler->clock = sampler->event ? CLOCK_EVENT : clock;
    sampler->drop_idle = idle;
    sampler->first = first;
    setup->pace = pace;
    if (sampler->event) sampler->period = 1000 * EVENT;
    if (sampler->kind == SAMPLER_SLEEP) {
        if (sampler->event) return fail_input(error, "--sampler sleep goes by time, so it does not go with --event");
        sampler->wakeup = distribution_of(DISTRIBUTION_UNIFORM, 0, 50 * MICROSECOND);
        if (!argument_distribution(arguments, "wakeup", &sampler->wakeup, error)) return false;
    }
    bool jitters = SAMPLER_TYPES[sampler->kind].most_jitter > 0;
    sampler->jitter = !jitters ? 0 : sampler->jitter > 0 ? sampler->jitter : 0.05;
    return swept ||
           (read_with(arguments, period_option(arguments), period_parser(arguments), &sampler->period, error) &&
            read_with(arguments, "duration", parse_duration, &setup->duration, error) &&
            (!jitters || argument_fraction(arguments, "jitter", &sampler->jitter, error)) &&
            check_jitter(sampler, error));
}

static bool add_setups(const Arguments *arguments, ModelDefaults defaults, Setup base, Model *model, GError **error) {
    size_t kinds[SAMPLER_SLEEP + 1] = {base.sampler.kind, SAMPLER_JITTER};
    bool twin = base.preset || defaults.one_sampler ? argument_given(arguments, "jitter") : true;
    size_t count = twin ? 2 : 1;
    if (!argument_choices(arguments, "sampler", kinds, &count, error)) return false;
    if (base.machine) base.sampler.cost = base.machine->cost;
    for (size_t i = 0; i < count; i++) {
        Setup setup = base;
        setup.sampler.kind = kinds[i];
        if (!read_setup(arguments, defaults.swept, &setup, error)) return false;
        bool has_twin = base.preset && i == 0 && twin && !argument_given(arguments, "sampler");
        if (has_twin) setup.sampler.jitter = base.preset->jitter;
        g_array_append_val(model->setups, setup);
    }
    return true;
}

static bool check_all_used(const Arguments *arguments, const Model *model, GError **error) {
    bool jitters = false, sleeps = false;
    for (size_t i = 0; i < model->setups->len; i++) {
        SamplerKind kind = model_setup(model, i)->sampler.kind;
        jitters |= SAMPLER_TYPES[kind].most_jitter > 0;
        sleeps |= kind == SAMPLER_SLEEP;
    }
    if (argument_given(arguments, "jitter") && !jitters)
        return fail_input(error, "--jitter: none of these samplers uses it; add jitter or grid to --sampler");
    if (argument_given(arguments, "wakeup") && !sleeps)
        return fail_input(error, "--wakeup: none of these samplers uses it; add sleep to --sampler");
    return true;
}

static bool read_setups(const Arguments *arguments, ModelDefaults defaults, Model *model, Report *report,
                        GError **error) {
    bool is_trace = workload_is_trace(model->workload);
    Setup base = {.sampler = {.kind = SAMPLER_FIXED, .period = MILLISECOND},
                  .duration = defaults.duration ? defaults.duration
                              : is_trace        ? timeline_length(&model->workload->timeline)
                                                : 10 * SECOND,
                  .phase = RANDOM_PHASE,
                  .pace = is_trace ? PACE_WORK : PACE_CLOCK,
                  .seed = 1};
    const char *machine_path = argument_text(arguments, "machine");
    if (machine_path && !machine_read(machine_path, &model->machine, error)) return false;
    base.machine = machine_path ? &model->machine : NULL;
    Distribution skid = {0};
    if (!read_skid(arguments, defaults.swept, model->workload, &skid, report, error)) return false;
    g_autofree size_t *presets = g_new(size_t, PRESET_CHOICES.count);
    size_t preset_count = 0;
    if (!argument_count(arguments, "seed", 0, UINT64_MAX, &base.seed, error) ||
        !argument_choices(arguments, "profiler", presets, &preset_count, error))
        return false;
    put_text(report->settings, "machine", machine_path);
    put_count(report->settings, "seed", base.seed);
    for (size_t i = 0; i < MAX(preset_count, 1); i++) {
        if (preset_count > 0) base.preset = &PRESETS[presets[i]];
        if (preset_count > 0) base.sampler = preset_sampler(base.preset);
        base.sampler.skid = skid;
        if (!add_setups(arguments, defaults, base, model, error)) return false;
    }
    for (size_t i = 0; i < preset_count; i++) {
        const Setup *setup = model_setup(model, i * (model->setups->len / preset_count));
        if (!preset_can_have(setup->preset, setup->sampler.period))
            report_warning(report, "the real %s cannot be set to %s", setup->preset->name,
                           time_text(setup->sampler.period).text);
    }
    return check_all_used(arguments, model, error);
}

static bool read_study(const Arguments *arguments, ModelDefaults defaults, Study *study, Report *report,
                       GError **error) {
    size_t methods[MOST_INTERVAL_METHODS];
    uint64_t threads = study->threads;
    study->trials = defaults.trials;
    for (size_t i = 0; i < INTERVAL_CHOICES.count; i++)
        if (INTERVAL_METHODS[i].is_default) methods[study->method_count++] = i;
    if (!argument_choices(arguments, "interval", methods, &study->method_count, error) ||
        !read_confidence(arguments, &study->confidence, error) ||
        !argument_count(arguments, "trials", 1, 1000000000000, &study->trials, error) ||
        !argument_count(arguments, "threads", 1, 1024, &threads, error))
        return false;
    study->threads = (int)threads;
    put_number(report->settings, "confidence", study->confidence);
    json_object *names = put_array(report->settings, "intervals");
    for (size_t i = 0; i < study->method_count; i++) {
        study->methods[i] = &INTERVAL_METHODS[methods[i]];
        append_text(names, study->methods[i]->name);
    }
    return true;
}

Model *model_read(const Arguments *arguments, ModelDefaults defaults, Report *report, GError **error) {
    g_autoptr(Model) model = g_new0(Model, 1);
    model->setups = g_array_new(false, false, sizeof(Setup));
    if (!check_combination(arguments, error) || !(model->workload = read_workload(arguments, report, error)))
        return NULL;
    model->study = study_new(model->workload, argument_given(arguments, "inclusive"));
    bool read = read_setups(arguments, defaults, model, report, error) &&
                read_study(arguments, defaults, &model->study, report, error);
    return read ? g_steal_pointer(&model) : NULL;
}

void model_free(Model *model) {
    if (!model) return;
    study_clear(&model->study);
    workload_free(model->workload);
    g_array_unref(model->setups);
    g_free(model);
}

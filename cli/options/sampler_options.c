#include "cli/options/sampler_options.h"

#include "cli/options/thread_options.h"
#include "sim/machine_file.h"

#define DEFAULT_PERIOD MILLISECOND
#define DEFAULT_EVENT_PERIOD (1000 * EVENT)
#define RECORDED_SAMPLES_A_PERIOD 4
#define DEFAULT_JITTER 0.05
#define DEFAULT_DURATION (10 * SECOND)
#define DEFAULT_LATEST_WAKEUP (50 * MICROSECOND)
#define DEFAULT_SLOWDOWN_FOR (20 * MICROSECOND)

static const char *const IDLE_NAMES[] = {"keep", "drop"};
const Choices IDLE_CHOICES = CHOICES(IDLE_NAMES);

const OptionGroup SAMPLER_OPTIONS = {
    "Sampler",
    (const Option[]){
        {"period", "TIME", "the time between samples (1ms)", NULL},
        {"rate", "RATE", "the same as a rate, such as 997Hz", NULL},
        {"sampler", "NAMES", "any of fixed, jitter, grid, poisson, staggered and sleep (fixed,jitter)",
         &SAMPLER_CHOICES},
        {"jitter", "PERCENT", "how far jitter and grid move a sample, of a period (5%)", NULL},
        {"timers", "N", "how many timers the staggered sampler has (8)", NULL},
        {"profiler", "NAMES", "sample as these real profilers do; see simprof list profilers", &PRESET_CHOICES},
        {"clock", "NAME", "wall, or cpu, which stops while the program is blocked (wall)", &CLOCK_CHOICES},
        {"idle", "NAME", "keep or drop the samples of a blocked program (keep)", &IDLE_CHOICES},
        {"first", "NAME", "the first sample: random within a period, after one period, or at zero (random)",
         &FIRST_CHOICES},
        {"wakeup", "TIME", "how late the sleep sampler wakes (uniform:0:50us)", NULL},
        {"timer", "SCOPE", "a timer for each thread, one for the process, or one for each cpu (thread)",
         &SCOPE_CHOICES},
        {"swap", "PERCENT", "how often a new thread takes over its creator's timer, as under perf on one CPU (0)",
         NULL},
        {"per-round", "N", "how many threads the process's wall-clock timer samples each time (all)", NULL},
        {"event", "NAME", "sample every --period of these events instead of by time", NULL},
        {0},
    }};

const OptionGroup DELIVERY_OPTIONS = {
    "After a sample is due",
    (const Option[]){
        {"tick", "TIME", "notice it only at the next kernel tick (0)", NULL},
        {"accounting", "NAME", "under --tick, count CPU time exactly or in whole ticks (exact)", &ACCOUNTING_CHOICES},
        {"skid", "TIME",
         "read the stack this much later: a time, or a distribution such as uniform:0:50us; in a loop of instructions "
         "also 9instructions or 200cycles (0)",
         NULL},
        {"precise", NULL,
         "sample in hardware, as PEBS and IBS do: blame the very instruction, and let no step defer a sample or add "
         "skid",
         NULL},
        {"wakes", "TIME", "it interrupts a wait, which starts again for a whole number of these; 1ms in node (0)",
         NULL},
        {"cost", "TIME", "what it costs: a time or a distribution (0)", NULL},
        {"slowdown", "PERCENT", "how much longer work takes after it, from cold caches (0)", NULL},
        {"slowdown-for", "TIME", "how much work is slowed (20us)", NULL},
        {"pace", "NAME", "clock: steps end at deadlines; work: cost delays what follows (clock; work for a trace)",
         &PACE_CHOICES},
        {"machine", "FILE", "use the timer that simprof calibrate measured (an ideal one)", NULL},
        {0},
    }};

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

bool read_period(const Arguments *arguments, Time *period, GError **error) {
    bool is_rate = argument_given(arguments, "rate");
    if (is_rate && argument_given(arguments, "period"))
        return fail_input(error, "--period does not go with --rate; give one of them");
    return argument_with(arguments, period_option(arguments), is_rate ? parse_rate : parse_period, period, error);
}

bool read_real_period(const Arguments *arguments, Time longest, Time *period, GError **error) {
    if (!read_period(arguments, period, error)) return false;
    return !*period || (*period >= SHORTEST_TIMER && *period <= longest) ||
           fail_input(error, "--%s: give from %s to %s, which is %s to %s", period_option(arguments),
                      time_text(SHORTEST_TIMER).text, time_text(longest).text, rate_text(SHORTEST_TIMER).text,
                      rate_text(longest).text);
}

bool parse_duration(const char *text, Time *duration, GError **error) {
    return parse_time(text, duration, error) &&
           (*duration > 0 || fail_input(error, "give a time above 0, such as 10s"));
}

bool check_jitter(const Sampler *sampler, GError **error) {
    const SamplerType *type = sampler->type;
    if (sampler->jitter <= type->most_jitter) return true;
    return fail_input(error, "--jitter: the %s sampler takes 0 to %s", type->name,
                      percent_text(type->most_jitter).text);
}

bool check_sampler_options(const Arguments *arguments, GError **error) {
    static const char *const CLASHES[][2] = {
        {"period", "rate"}, {"event", "rate"}, {"event", "clock"}, {"event", "profiler"}, {"event", "machine"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CLASHES); i++)
        if (argument_given(arguments, CLASHES[i][0]) && argument_given(arguments, CLASHES[i][1]))
            return fail_input(error, "--%s does not go with --%s; give one of them", CLASHES[i][0], CLASHES[i][1]);
    if (argument_given(arguments, "slowdown-for") && !argument_given(arguments, "slowdown"))
        return fail_input(error, "--slowdown-for needs --slowdown, such as --slowdown 50%%");
    return true;
}

static bool parse_tick(const char *text, Time *tick, GError **error) {
    return parse_time(text, tick, NULL) || parse_period(text, tick, error);
}

static bool read_delivery(const Arguments *arguments, Sampler *sampler, GError **error) {
    sampler->slowdown_for = argument_given(arguments, "slowdown") ? DEFAULT_SLOWDOWN_FOR : 0;
    if (!argument_with(arguments, "tick", parse_tick, &sampler->tick, error) ||
        !argument_time(arguments, "wakes", &sampler->wakes, error) ||
        !argument_distribution(arguments, "cost", &sampler->cost, error) ||
        !argument_fraction(arguments, "slowdown", &sampler->slowdown, error) ||
        !argument_time(arguments, "slowdown-for", &sampler->slowdown_for, error))
        return false;
    return (sampler->slowdown <= 100 && sampler->slowdown_for <= 60 * SECOND) ||
           fail_input(error, "--slowdown goes up to 10000%%, and --slowdown-for up to 60s");
}

static bool takes_jitter(const SamplerType *type) {
    return type->most_jitter > 0;
}

static bool takes_wakeup(const SamplerType *type) {
    return type->timer == TIMER_SLEEPS;
}

static bool takes_timers(const SamplerType *type) {
    return type->timer == TIMER_SEVERAL;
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
    if (sampler->event) sampler->period = DEFAULT_EVENT_PERIOD;
    if (takes_wakeup(sampler->type)) {
        if (sampler->event)
            return fail_input(error, "--sampler %s goes by time, so it does not go with --event", sampler->type->name);
        if (distribution_is_zero(&sampler->wakeup))
            sampler->wakeup = distribution_of(DISTRIBUTION_UNIFORM, 0, DEFAULT_LATEST_WAKEUP);
        if (!argument_distribution(arguments, "wakeup", &sampler->wakeup, error)) return false;
    } else {
        sampler->wakeup = constant_time(0);
    }
    uint64_t timers = 0;
    if (takes_timers(sampler->type) && !argument_count(arguments, "timers", 2, MOST_STAGGERED_TIMERS, &timers, error))
        return false;
    sampler->timers = (uint8_t)timers;
    bool jitters = takes_jitter(sampler->type);
    sampler->jitter = !jitters ? 0 : sampler->jitter > 0 ? sampler->jitter : DEFAULT_JITTER;
    return swept ||
           (argument_with(arguments, period_option(arguments), period_parser(arguments), &sampler->period, error) &&
            argument_with(arguments, "duration", parse_duration, &setup->duration, error) &&
            (!jitters || argument_fraction(arguments, "jitter", &sampler->jitter, error)) &&
            check_jitter(sampler, error));
}

static bool add_setups(const Arguments *arguments, const SetupRequest *request, Setup base, GArray *setups,
                       GError **error) {
    // Where --sampler names none, the sampler comes with a jittered twin, or alone.
    const SamplerType *unnamed[] = {base.sampler.type, &JITTER_SAMPLER};
    g_autofree size_t *named = g_new(size_t, SAMPLER_CHOICES.count);
    bool twin = base.preset || request->one_sampler || base.sampler.type == &POISSON_SAMPLER
                    ? argument_given(arguments, "jitter")
                    : true;
    size_t count = 0;
    if (!argument_choices(arguments, "sampler", named, &count, error)) return false;
    if (base.machine) base.sampler.cost = base.machine->cost;
    for (size_t i = 0; i < (count ? count : twin ? 2 : 1); i++) {
        Setup setup = base;
        setup.sampler.type = count ? SAMPLER_TYPES[named[i]] : unnamed[i];
        if (!read_setup(arguments, request->swept, &setup, error) ||
            !read_timer_options(arguments, request->workload, &setup, error))
            return false;
        if (base.preset && argument_given(arguments, "rate"))
            setup.sampler.period = preset_period_of_rate(base.preset, setup.sampler.period);
        if (base.preset && i == 0 && twin && !count) setup.sampler.jitter = base.preset->sampler.jitter;
        g_array_append_val(setups, setup);
    }
    return true;
}

static bool check_used(const Arguments *arguments, const char *option, bool (*takes)(const SamplerType *type),
                       const GArray *setups, GError **error) {
    bool used = !argument_given(arguments, option);
    for (size_t i = 0; i < setups->len; i++) used |= takes(g_array_index(setups, Setup, i).sampler.type);
    g_autofree char *users = samplers_listed(takes);
    return used || fail_input(error, "--%s: none of these samplers uses it; add %s to --sampler", option, users);
}

// For a recording, one that it can answer for, and that counts what its profiler did.
static Sampler default_sampler(const Workload *workload) {
    if (workload->resolution == NEVER) return (Sampler){&POISSON_SAMPLER, .period = DEFAULT_PERIOD};
    return (Sampler){&FIXED_SAMPLER, MAX(DEFAULT_PERIOD, RECORDED_SAMPLES_A_PERIOD * workload->resolution),
                     .drop_idle = workload->only_busy};
}

static Setup default_setup(const SetupRequest *request) {
    bool is_trace = workload_is_trace(request->workload) && request->workload->resolution != NEVER;
    Time usual_duration = is_trace ? trace_length(request->workload) : DEFAULT_DURATION;
    return (Setup){.sampler = default_sampler(request->workload),
                   .duration = request->duration ? request->duration : usual_duration,
                   .phase = RANDOM_PHASE,
                   .pace = is_trace ? PACE_WORK : PACE_CLOCK,
                   .seed = 1};
}

static void warn_of_unreal_period(const Setup *setup, Report *report) {
    if (setup->preset && !preset_can_have(setup->preset, setup->sampler.period))
        report_warning(report, "the real %s cannot be set to %s", setup->preset->name,
                       time_text(setup->sampler.period).text);
}

bool read_setups(const Arguments *arguments, const SetupRequest *request, GArray *setups, Report *report,
                 GError **error) {
    Setup base = default_setup(request);
    const char *machine_path = argument_text(arguments, "machine");
    if (machine_path && !machine_read(machine_path, request->machine, error)) return false;
    base.machine = machine_path ? request->machine : NULL;
    g_autofree size_t *presets = g_new(size_t, PRESET_CHOICES.count);
    size_t preset_count = 0;
    if (!argument_count(arguments, "seed", 0, UINT64_MAX, &base.seed, error) ||
        !argument_choices(arguments, "profiler", presets, &preset_count, error))
        return false;
    put_text(report->settings, "machine", machine_path);
    put_count(report->settings, "seed", base.seed);
    for (size_t i = 0; i < MAX(preset_count, 1); i++) {
        if (preset_count > 0) {
            base.preset = &PRESETS[presets[i]];
            base.sampler = base.preset->sampler;
        }
        base.sampler.skid = request->skid;
        if (!add_setups(arguments, request, base, setups, error)) return false;
        warn_of_unreal_period(&g_array_index(setups, Setup, setups->len - 1), report);
    }
    return check_used(arguments, "jitter", takes_jitter, setups, error) &&
           check_used(arguments, "timers", takes_timers, setups, error) &&
           check_used(arguments, "wakeup", takes_wakeup, setups, error);
}

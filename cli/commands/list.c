#include "cli/lessons/lesson.h"
#include "cli/options/sampler_options.h"
#include "cli/output/text.h"
#include "estimators/interval.h"
#include "hardware/profilers.h"
#include "sim/presets.h"
#include "workloads/load.h"

static bool put_about(json_object *entry, GString *words, const char *about) {
    put_text(entry, "about", about);
    g_string_append(words, about);
    return true;
}

static bool describe_workload(size_t index, json_object *entry, GString *words, GError **error) {
    g_autoptr(Workload) workload =
        workload_load(&(WorkloadRequest){.source = choice_name(&BUILTIN_WORKLOADS, index)}, error);
    return workload && put_about(entry, words, workload->about);
}

static bool describe_sampler(size_t index, json_object *entry, GString *words, GError **error G_GNUC_UNUSED) {
    return put_about(entry, words, SAMPLER_TYPES[index]->about);
}

static bool describe_interval(size_t index, json_object *entry, GString *words, GError **error G_GNUC_UNUSED) {
    return put_about(entry, words, INTERVAL_METHODS[index].about);
}

static bool describe_profiler(size_t index, json_object *entry, GString *words, GError **error G_GNUC_UNUSED) {
    const Preset *preset = &PRESETS[index];
    const char *sampler = preset->sampler.type->name, *clock = choice_name(&CLOCK_CHOICES, preset->sampler.clock);
    put_text(entry, "about", preset->models);
    put_text(entry, "sampler", sampler);
    put_time(entry, "period_s", preset->sampler.period);
    put_number(entry, "jitter", preset->sampler.jitter);
    put_text(entry, "clock", clock);
    put_text(entry, "idle", choice_name(&IDLE_CHOICES, preset->sampler.drop_idle));
    put_time(entry, "tick_s", preset->sampler.tick);
    put_text(entry, "timer", choice_name(&SCOPE_CHOICES, preset->sampler.scope));
    put_text(entry, "accounting", choice_name(&ACCOUNTING_CHOICES, preset->sampler.accounting));
    put_text(entry, "leaves_out", preset->leaves_out);
    put_text(entry, "source", preset->source);
    g_string_printf(words, "%s, %s, %s clock. %s Leaves out: %s From %s.", rate_text(preset->sampler.period).text,
                    sampler, clock, preset->models, preset->leaves_out, preset->source);
    const RealProfiler *real = real_profiler_named(preset->name);
    put_text(entry, "measured", real ? real->measured : NULL);
    if (real)
        g_string_append_printf(words, " Measured by simprof audit, with %s.", real->measured);
    else
        g_string_append(words, " Not measured.");
    return true;
}

static bool describe_lesson(size_t index, json_object *entry, GString *words, GError **error) {
    g_autoptr(Lesson) lesson = lesson_load(choice_name(&LESSON_CHOICES, index), error);
    return lesson && put_about(entry, words, lesson->question);
}

static const struct {
    const char *name, *use;
    const Choices *choices;
    bool (*describe)(size_t index, json_object *entry, GString *words, GError **error);
} TOPICS[] = {
    {"workloads", "--workload", &BUILTIN_WORKLOADS, describe_workload},
    {"samplers", "--sampler", &SAMPLER_CHOICES, describe_sampler},
    {"profilers", "--profiler", &PRESET_CHOICES, describe_profiler},
    {"intervals", "--interval", &INTERVAL_CHOICES, describe_interval},
    {"lessons", "simprof demo", &LESSON_CHOICES, describe_lesson},
};
static const Choices TOPIC_CHOICES = CHOICES(TOPICS);

static bool list_topic(size_t topic, bool in_full, json_object *entries, Report *report, GError **error) {
    const Choices *choices = TOPICS[topic].choices;
    g_autoptr(GString) names = g_string_new(NULL);
    report_paragraph(report, "%s, for %s:", TOPICS[topic].name, TOPICS[topic].use);
    for (size_t i = 0; i < choices->count; i++) {
        json_object *entry = append_object(entries);
        g_autoptr(GString) words = g_string_new(NULL);
        put_text(entry, "topic", TOPICS[topic].name);
        put_text(entry, "name", choice_name(choices, i));
        if (!TOPICS[topic].describe(i, entry, words, error)) return false;
        if (in_full) text_define(report->page, choice_name(choices, i), 19, words->str);
        g_string_append_printf(names, "%s%s", i ? ", " : "", choice_name(choices, i));
    }
    if (!in_full) text_wrap(g_string_append(report->page, "  "), names->str, 2);
    return true;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    const char *const *operands = arguments_operands(arguments);
    json_object *entries = put_array(report->document, report->csv_rows = "entries");
    size_t topic;
    for (const char *const *name = operands; *name; name++)
        if (!choose(&TOPIC_CHOICES, "topic", *name, &topic, error) || !list_topic(topic, true, entries, report, error))
            return false;
    if (*operands) return true;
    for (topic = 0; topic < TOPIC_CHOICES.count; topic++)
        if (!list_topic(topic, false, entries, report, error)) return false;
    report_paragraph(report, "Name a topic, as in simprof list profilers, to see what each one is.");
    return true;
}

const Command LIST_COMMAND = {
    .name = "list",
    .summary = "workloads, samplers, profilers, intervals, lessons",
    .about = "Lists the names that options take. Given a topic, it describes each.",
    .operands = "[TOPIC]",
    .operand_choices = &TOPIC_CHOICES,
    .groups = (const OptionGroup *const[]){&FORMAT_OPTIONS, NULL},
    .examples = (const Example[]){{"list profilers", "What each preset models, and what it leaves out."}, {0}},
    .run = run,
};

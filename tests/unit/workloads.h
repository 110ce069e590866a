// Workloads for tests: from YAML text, or made up from a seed.
#pragma once

#include "tests/unit/check.h"
#include "workloads/workload_file.h"

#include <string.h>

static inline Workload *workload_of(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(YamlFile) file = yaml_file_from_text("test", text, strlen(text), &error);
    Workload *workload = file ? workload_from_yaml(file, &error) : NULL;
    if (!workload || !workload_finish(workload, &error)) fail_msg("%s in %s", error->message, text);
    require(workload);
    return workload;
}

static inline void add_made_up_steps(GString *text, Random *random, uint64_t count, int depth, Time scale) {
    g_string_append(text, "steps: [");
    for (uint64_t i = 0; i < count; i++) {
        g_string_append_printf(text, "{name: f%d, ", (int)random_below(random, 2 + count));
        if (i > 0 && random_below(random, 4) == 0)
            g_string_append_printf(text, "every: %d, ", 2 + (int)random_below(random, 2));
        if (random_below(random, 4) == 0)
            g_string_append_printf(text, "repeat: %d, ", 2 + (int)random_below(random, 12));
        if (i > 0 && random_below(random, 5) == 0) g_string_append(text, "blocked: true, ");
        if (depth > 0 && random_below(random, 4) == 0)
            add_made_up_steps(text, random, 1 + random_below(random, 3), depth - 1, scale);
        else
            g_string_append_printf(text, "time: %s",
                                   time_option_text(scale * (Time)(1 + random_below(random, 99999))).text);
        g_string_append(text, "}, ");
    }
    g_string_append(text, "]");
}

// Constant steps with calls, repeats, `every` and blocking. Their times are multiples of `scale`.
static inline Workload *made_up_workload(uint64_t seed, Time scale) {
    Random random = {seed};
    g_autoptr(GString) text = g_string_new(NULL);
    if (seed % 3 == 0) g_string_printf(text, "period: %s\n", time_option_text(scale * 700001).text);
    add_made_up_steps(text, &random, 2 + random_below(&random, seed % 5 ? 6 : 60), 2, scale);
    return workload_of(text->str);
}

// A flat loop of 30 to 30,000 steps. Their names are all different or come from a few, and their times are alike or
// range from `scale` to a thousand times that.
static inline Workload *made_up_long_loop(uint64_t seed, Time scale) {
    Random random = {seed};
    g_autoptr(GString) text = g_string_new("steps: [");
    for (int i = 0, count = (int)(30 * pow(10, (double)(seed / 4 % 4))); i < count; i++) {
        double time = seed % 2 ? pow(1000, random_uniform(&random)) : 100 + 300 * random_uniform(&random);
        g_string_append_printf(text, "{name: f%d, time: %s},", seed / 2 % 2 ? (int)random_below(&random, 40) : i,
                               time_option_text(scale * (Time)time).text);
    }
    return workload_of(g_string_append(text, "]")->str);
}

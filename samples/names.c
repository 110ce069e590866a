#include "samples/names.h"

#include <string.h>

// Some rules take time quadratic in the length. Longer names are C++ templates, which need none.
enum { LONGEST_REWRITTEN = 2048 };

// They apply in turn. A rule is tried only on a name that holds its hint.
static const struct {
    const char *hint, *pattern, *replacement;
} RULES[] = {
    // Marks and offsets: read_[k], read+0x1f, gperftools' read<0000000000001139> and read[inline], DTrace's libc`read.
    {"_[", "(?<=.)(_\\[[kjiw01]\\])+$", ""},
    {"+0x", "(?<=.)\\+0x[[:xdigit:]]+$", ""},
    {"[inline]", "(?<=.)\\[inline\\]$", ""},
    {"<0", "(?<=.)<[[:xdigit:]]{16}>$", ""},
    {"`", "^([\\w.+-]+`)+(?=.)", ""},
    // Numbers that change with each build or run: Rust's hashes, and the classes of Java's lambdas.
    {".llvm.", "(?<=.)( \\(\\.llvm\\.\\d+\\)|\\.llvm\\.\\d+)$", ""},
    {"::h", "(?<=.)::h[[:xdigit:]]{16}$", ""},
    {"$$Lambda", "(?<=\\$\\$Lambda)(\\$\\d+)?([+/.]0x[[:xdigit:]]+)?([./]\\d+)?", ""},
    // Java: Lio/Pipe;::read and Lio/Pipe;.read(I)V, whose semicolons are colons by now, then io/Pipe.read.
    {":::", "^L?([\\w$/]+):::([\\w$<>]+)(\\(.*)?$", "\\1.\\2"},
    {":.", "^L?([\\w$/]+):\\.([\\w$<>]+)(\\(.*)?$", "\\1.\\2"},
    {"/", "\\G([\\w$]+)/(?=([\\w$]+/)*[A-Z][\\w$]*\\.[\\w$<>]+$)", "\\1."},
    // V8's tiers in a perf map: JS:*parse app.js:5:9.
    {":", "^(JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[*~^+]'?(?= )", "(anonymous)"},
    {":", "^(JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[*~^+]'?(?=.)", ""},
    // These bring a place to the form "parse (app.py:5)": from Austin's app.py:parse:5, rbspy's parse - app.rb:5, and
    // parse app.js:5:9.
    {":", "^([^:]+\\.\\w+|\\w:[^:]+|<[^>]+>):([^:\\d][^:]*):(\\d+)$", "\\2 (\\1:\\3)"},
    {" - ", "^(.+?) - (.+:\\d+|\\(unknown\\))$", "\\1 (\\2)"},
    {":", "^(.+) (\\S+:\\d+)$", "\\1 (\\2)"},
    // Then the line goes, and the folders of an absolute path, but for those within a package.
    {":", "^(.+? \\(.+?)(:\\d+)+\\)$", "\\1)"},
    {":", "^(\\S+\\.\\S*[^:\\s]):\\d+$", "\\1"},
    {"unknown", "(?<=.) \\(\\(?unknown\\)?\\)$", ""},
    {" (", "(?<= \\()(/|\\w:\\\\).*[/\\\\]((site|dist)-packages|python3[.\\d]*|node_modules)[/\\\\](?=.+\\)$)", ""},
    {" (", "(?<= \\()(/|\\w:\\\\|file:/)(.*[/\\\\])?(?=[^/\\\\]+\\.\\w+>?\\)$)", ""},
    // An address is no function.
    {"0x", "^0x[[:xdigit:]]+$", UNKNOWN_NAME},
    {"unknown", "^(<unknown>|\\[unknown <[[:xdigit:]]+>\\])$", UNKNOWN_NAME},
};

struct NameRules {
    GRegex *compiled[G_N_ELEMENTS(RULES)]; // once first needed
};

NameRules *name_rules_new(void) {
    return g_new0(NameRules, 1);
}

void name_rules_free(NameRules *rules) {
    for (size_t i = 0; rules && i < G_N_ELEMENTS(RULES); i++) g_clear_pointer(&rules->compiled[i], g_regex_unref);
    g_free(rules);
}

char *function_name(NameRules *rules, const char *frame) {
    // Folded stacks cannot hold a semicolon, and those who write them put a colon.
    char *name = g_strdelimit(g_strdup(*frame ? frame : UNKNOWN_NAME), ";", ':');
    if (strlen(name) > LONGEST_REWRITTEN) return name;
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        if (!strstr(name, RULES[i].hint)) continue;
        if (!rules->compiled[i]) rules->compiled[i] = g_regex_new(RULES[i].pattern, G_REGEX_RAW, 0, NULL);
        char *rewritten = g_regex_replace(rules->compiled[i], name, -1, 0, RULES[i].replacement, 0, NULL);
        if (!rewritten) continue;
        g_free(name);
        name = rewritten;
    }
    return name;
}

bool function_answers_to(const char *name, const char *asked) {
    size_t length = strlen(asked);
    if (strncmp(name, asked, length) == 0 && (!name[length] || g_str_has_prefix(name + length, " ("))) return true;
    // A Go method's (*T) and C++'s operator* hold a star of their own.
    bool is_pattern = strchr(asked, '*') && !strstr(asked, "(*") && !strstr(asked, "operator*");
    return is_pattern && g_pattern_match_simple(asked, name);
}

bool function_is_idle(const char *name) {
    // V8's mark, the idle task as the root of a folded stack, and the idle loops of Linux, illumos, the BSDs and macOS.
    static const char *const NAMES[] = {
        "(idle)",       "swapper",          "do_idle",   "cpu_startup_entry", "cpu_idle",     "default_idle",
        "intel_idle",   "native_safe_halt", "poll_idle", "cpuidle_enter",     "sched_idletd", "pv_native_safe_halt",
        "machine_idle", "cpu_idle_mwait",   NULL};
    return g_strv_contains(NAMES, name) || g_str_has_prefix(name, "swapper/");
}

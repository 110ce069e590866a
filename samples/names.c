#include "samples/names.h"

#include <string.h>

// Some rules take time quadratic in the length. Longer names are C++ templates, which need none.
enum { LONGEST_REWRITTEN = 2048 };

#define DIGITS "0123456789"
#define V8_TIERS "*~^+"

// A rule is tried only on a name that holds its hint. Every C++ name has colons, so a colon alone would be no help.
typedef struct {
    const char *hint, *pattern, *replacement;
    const char *after_hint; // one of these must follow it; NULL for anything
} Rule;

// They apply in turn.
static const Rule RULES[] = {
    // Marks and offsets: read_[k], read+0x1f, gperftools' read<0000000000001139> and read[inline], DTrace's libc`read.
    {"_[", "(?<=.)(_\\[[kjiw01]\\])+$", "", NULL},
    {"+0x", "(?<=.)\\+0x[[:xdigit:]]+$", "", NULL},
    {"[inline]", "(?<=.)\\[inline\\]$", "", NULL},
    {"<0", "(?<=.)<[[:xdigit:]]{16}>$", "", NULL},
    {"`", "^([\\w.+-]+`)+(?=.)", "", NULL},
    // Numbers that change with each build or run: Rust's hashes, and the classes of Java's lambdas.
    {".llvm.", "(?<=.)( \\(\\.llvm\\.\\d+\\)|\\.llvm\\.\\d+)$", "", NULL},
    {"::h", "(?<=.)::h[[:xdigit:]]{16}$", "", NULL},
    {"$$Lambda", "(?<=\\$\\$Lambda)(\\$\\d+)?([+/.]0x[[:xdigit:]]+)?([./]\\d+)?", "", NULL},
    // Java: Lio/Pipe;::read and Lio/Pipe;.read(I)V, whose semicolons are colons by now, then io/Pipe.read.
    {":::", "^L?([\\w$/]+):::([\\w$<>]+)(\\(.*)?$", "\\1.\\2", NULL},
    {":.", "^L?([\\w$/]+):\\.([\\w$<>]+)(\\(.*)?$", "\\1.\\2", NULL},
    {"/", "\\G([\\w$]+)/(?=([\\w$]+/)*[A-Z][\\w$]*\\.[\\w$<>]+$)", "\\1.", NULL},
    // V8's tiers in a perf map: JS:*parse app.js:5:9.
    {":", "^(JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[*~^+]'?(?= )", "(anonymous)", V8_TIERS},
    {":", "^(JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[*~^+]'?(?=.)", "", V8_TIERS},
    // These bring a place to the form "parse (app.py:5)": from Austin's app.py:parse:5, rbspy's parse - app.rb:5, and
    // parse app.js:5:9.
    {":", "^([^:]+\\.\\w+|\\w:[^:]+|<[^>]+>):([^:\\d][^:]*):(\\d+)$", "\\2 (\\1:\\3)", DIGITS},
    {" - ", "^(.+?) - (.+:\\d+|\\(unknown\\))$", "\\1 (\\2)", NULL},
    {":", "^(.+) (\\S+:\\d+)$", "\\1 (\\2)", DIGITS},
    // Then the line goes, and the folders of an absolute path, but for those within a package.
    {":", "^(.+? \\(.+?)(:\\d+)+\\)$", "\\1)", DIGITS},
    {":", "^(\\S+\\.\\S*[^:\\s]):\\d+$", "\\1", DIGITS},
    {"unknown", "(?<=.) \\(\\(?unknown\\)?\\)$", "", NULL},
    {" (", "(?<= \\()(/|\\w:\\\\).*[/\\\\]((site|dist)-packages|python3[.\\d]*|node_modules)[/\\\\](?=.+\\)$)", "",
     NULL},
    {" (", "(?<= \\()(/|\\w:\\\\|file:/)(.*[/\\\\])?(?=[^/\\\\]+\\.\\w+>?\\)$)", "", NULL},
    // An address is no function.
    {"0x", "^0x[[:xdigit:]]+$", UNKNOWN_NAME, NULL},
    {"unknown", "^(<unknown>|\\[unknown <[[:xdigit:]]+>\\])$", UNKNOWN_NAME, NULL},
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

static bool has_hint(const char *name, const Rule *rule) {
    for (const char *at = name; (at = strstr(at, rule->hint)); at++) {
        char next = at[strlen(rule->hint)];
        if (!rule->after_hint || (next && strchr(rule->after_hint, next))) return true;
    }
    return false;
}

char *function_name(NameRules *rules, const char *frame) {
    // Folded stacks cannot hold a semicolon, and those who write them put a colon.
    char *name = g_strdup(*frame ? frame : UNKNOWN_NAME);
    for (char *semicolon = name; (semicolon = strchr(semicolon, ';'));) *semicolon = ':';
    if (strlen(name) > LONGEST_REWRITTEN) return name;
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        if (!has_hint(name, &RULES[i])) continue;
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

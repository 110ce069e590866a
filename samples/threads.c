#include "samples/threads.h"

#include "base/choice.h"
#include "base/hash.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_THREADS = 1 << 20, RECENT_THREADS = 251 };
#define NO_SOURCE UINT32_MAX

struct Threads {
    Profile *profile;
    const ProfileRequest *request;
    GHashTable *all;
    Thread *recent[RECENT_THREADS]; // by hash, since the samples of a few busy threads take turns
};

// Ids come in runs, which would pile up in the table if they were not scattered.
static inline guint hash_ids(int64_t tid, int32_t cpu) {
    return hash_word((uint64_t)tid ^ (uint64_t)cpu << 40);
}

// Where a thread has no id, its name stands for one.
static guint hash_thread(const void *key) {
    const Thread *thread = key;
    return thread->tid == NO_ID ? g_str_hash(thread->name) ^ (guint)thread->pid : hash_ids(thread->tid, thread->cpu);
}

static gboolean threads_equal(const void *a, const void *b) {
    const Thread *first = a, *second = b;
    return first->tid == second->tid && first->cpu == second->cpu && first->pid == second->pid &&
           (first->tid != NO_ID || strcmp(first->name, second->name) == 0);
}

static void free_thread(void *thread) {
    g_free(((Thread *)thread)->name);
    g_free(thread);
}

Threads *threads_new(Profile *profile, const ProfileRequest *request) {
    Threads *threads = g_new(Threads, 1);
    *threads = (Threads){profile, request, g_hash_table_new_full(hash_thread, threads_equal, free_thread, NULL), {0}};
    return threads;
}

void threads_free(Threads *threads) {
    g_hash_table_unref(threads->all);
    g_free(threads);
}

static bool answers_to(const Thread *thread, const char *asked) {
    g_autofree char *id = g_strdelimit(g_strdup(asked), "/", ':');
    g_autofree char *both = g_strdup_printf("%" PRId64 ":%" PRId64, thread->pid, thread->tid);
    return strcmp(asked, thread->name) == 0 || strcmp(id, both) == 0 || strcmp(id, strchr(both, ':') + 1) == 0;
}

// perf script prints one id by default, and that of a process's first thread is the process's.
static int64_t process_of(const Thread *thread) {
    return thread->pid == NO_ID ? thread->tid : thread->pid;
}

static bool is_in_process(const Thread *thread, const char *const *pids) {
    while (*pids && thread_id_of(*pids) != process_of(thread)) pids++;
    return *pids != NULL;
}

static void choose_by_name(Threads *threads, Thread *thread) {
    const ProfileRequest *request = threads->request;
    Profile *profile = threads->profile;
    g_hash_table_add(profile->thread_names, g_strdup(thread->name));
    thread->chosen =
        (!request->tid || answers_to(thread, request->tid)) && (!request->pids || is_in_process(thread, request->pids));
    if (!thread->chosen || thread->source != NO_SOURCE) return;
    Source source = {thread->tid < 0 ? NO_ID : (int32_t)(thread->tid % INT32_MAX), thread->cpu};
    thread->source = g_array_append_val(profile->sources, source)->len - 1;
}

static bool has_name(const Thread *thread, const ThreadKey *key) {
    return strlen(thread->name) == key->name_length &&
           (key->name_length == 0 || memcmp(thread->name, key->name, key->name_length) == 0);
}

static Thread *look_up(Threads *threads, const ThreadKey *key, GError **error) {
    g_autofree char *name = key->name_length ? g_strndup(key->name, key->name_length) : g_strdup("");
    Thread wanted = {key->pid, key->tid, key->cpu, name, .source = NO_SOURCE};
    Thread *thread = g_hash_table_lookup(threads->all, &wanted);
    if (thread && strcmp(thread->name, name) == 0) return thread;
    if (thread) {
        g_free(thread->name);
    } else if (g_hash_table_size(threads->all) < MOST_THREADS) {
        g_hash_table_add(threads->all, thread = g_memdup2(&wanted, sizeof wanted));
    } else {
        fail_input(error, "over the limit of %s pairs of thread and CPU", count_text(MOST_THREADS).text);
        return NULL;
    }
    thread->name = g_steal_pointer(&name);
    choose_by_name(threads, thread);
    return thread;
}

Thread *threads_find(Threads *threads, const ThreadKey *key, GError **error) {
    Thread **recent = &threads->recent[hash_ids(key->tid, key->cpu) % RECENT_THREADS], *thread = *recent;
    bool name_matters = key->tid == NO_ID || threads->request->tid || threads->request->perf_commands;
    if (thread && thread->tid == key->tid && thread->cpu == key->cpu && thread->pid == key->pid &&
        (!name_matters || has_name(thread, key)))
        return thread;
    return *recent = look_up(threads, key, error);
}

Thread *threads_find_named(Threads *threads, int64_t pid, int64_t tid, const char *name, GError **error) {
    return threads_find(threads, &(ThreadKey){pid, tid, NO_ID, name, name ? strlen(name) : 0}, error);
}

Thread *threads_unnamed(Threads *threads) {
    return threads_find_named(threads, NO_ID, NO_ID, NULL, NULL);
}

int64_t thread_id_of(const char *text) {
    if (!text || !g_ascii_isdigit(*text)) return NO_ID;
    return (int64_t)(g_ascii_strtoull(text, NULL, g_str_has_prefix(text, "0x") ? 16 : 10) & INT64_MAX);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// One for each id, and none for a thread that has neither id nor name.
static char *list_choices(const Threads *threads, bool processes) {
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) all = g_hash_table_get_keys(threads->all);
    for (GList *link = all; link; link = link->next) {
        const Thread *thread = link->data;
        int64_t id = processes ? process_of(thread) : thread->tid;
        if (id != NO_ID && *thread->name && !processes)
            g_hash_table_add(texts, g_strdup_printf("%" PRId64 " (%s)", id, thread->name));
        else if (id != NO_ID)
            g_hash_table_add(texts, g_strdup_printf("%" PRId64, id));
        else if (*thread->name && !processes)
            g_hash_table_add(texts, g_strdup(thread->name));
    }
    guint count;
    g_autofree gpointer *sorted = g_hash_table_get_keys_as_array(texts, &count);
    qsort(sorted, count, sizeof *sorted, by_text);
    return choices_listed(&(Choices){.records = sorted, .count = count, .record_size = sizeof *sorted});
}

static gboolean is_of_process(void *thread, G_GNUC_UNUSED void *value, void *pids) {
    return is_in_process(thread, pids);
}

static gboolean may_be_of_any_process(void *thread, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *nothing) {
    return ((Thread *)thread)->pid == NO_ID && ((Thread *)thread)->tid > 0 && !((Thread *)thread)->chosen;
}

bool threads_check(const Threads *threads, GError **error) {
    const ProfileRequest *request = threads->request;
    const Profile *profile = threads->profile;
    if (profile->sources->len > 0 || g_hash_table_size(threads->all) == 0) {
        if (request->pids && !request->tid && g_hash_table_find(threads->all, may_be_of_any_process, NULL))
            g_ptr_array_add(profile->warnings,
                            g_strdup("it does not say which process a thread is of, so --pid kept only the thread with "
                                     "that id; perf script says it with -F +pid"));
        return true;
    }
    bool processes = request->pids && !g_hash_table_find(threads->all, is_of_process, (void *)request->pids);
    const char *option = processes ? "pid" : "tid";
    g_autofree char *choices = list_choices(threads, processes);
    if (!*choices)
        return fail_input(error, "--%s: %s names no %s; leave the option out", option, profile->name,
                          processes ? "processes" : "threads");
    return fail_input(error, "--%s: %s has no %s '%s'. Use %s", option, profile->name, processes ? "process" : "thread",
                      processes ? request->pids[0] : request->tid, choices);
}

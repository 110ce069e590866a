#include "cli/explore/server.h"

#include "cli/explore/http_library.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>

enum { LONGEST_ANSWER_S = 20, IDLE_TIMEOUT_S = 60, MOST_CONNECTIONS = 256, WAKE_MS = 200 };

typedef struct MHD_Connection Connection;

struct Server {
    Site site;
    struct MHD_Daemon *daemon;
    char *path, *address; // the path is the secret between slashes
};

// A process has one copy of a library and one set of signals, and this one answers one request at a time.
static HttpLibrary http;
static volatile sig_atomic_t stopped;
static struct {
    int socket;
    gint64 deadline;
} answering;

static void stop(int number G_GNUC_UNUSED) {
    stopped = true;
}

// A page drops a stale request by closing its connection.
static bool still_wanted(double done G_GNUC_UNUSED) {
    return !stopped && g_get_monotonic_time() < answering.deadline &&
           poll(&(struct pollfd){answering.socket, POLLRDHUP, 0}, 1, 0) <= 0;
}

static enum MHD_Result reply(Connection *connection, unsigned status, const char *type, const char *body) {
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Cache-Control", "no-store"},
                                      {"Referrer-Policy", "no-referrer"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"},
                                      {"Content-Security-Policy", "frame-ancestors 'none'"}};
    struct MHD_Response *response = http.create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) http.add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = http.queue_response(connection, status, response);
    http.destroy_response(response);
    return result;
}

static enum MHD_Result refuse(Connection *connection, unsigned status, const char *reason) {
    return reply(connection, status, "text/plain; charset=utf-8", reason);
}

static const char *header(Connection *connection, const char *name) {
    return http.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

// Another host's name can be made to resolve to loopback. The port is free, as a tunnel may change it.
static bool is_from_own_page(Connection *connection) {
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
    const char *site = header(connection, "Sec-Fetch-Site");
    if (!host || !g_regex_match_simple("\\A(127\\.0\\.0\\.1|localhost)(:[0-9]+)?\\z", host, G_REGEX_RAW, 0))
        return false;
    g_autofree char *own = g_strconcat("http://", host, NULL);
    return (!origin || g_str_equal(origin, own)) &&
           (!site || g_str_equal(site, "same-origin") || g_str_equal(site, "none"));
}

// It takes as long wherever the first difference is.
static bool has_secret(const Server *server, const char *url) {
    size_t length = strlen(server->path);
    if (strlen(url) < length) return false;
    unsigned differences = 0;
    for (size_t i = 0; i < length; i++) differences |= (unsigned char)(url[i] ^ server->path[i]);
    return differences == 0;
}

static enum MHD_Result add_to_query(void *query, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name,
                                    const char *value) {
    if (value && *value) g_hash_table_insert(query, (void *)name, (void *)value);
    return MHD_YES;
}

static enum MHD_Result follow(const Server *server, const Route *route, Connection *connection) {
    g_autoptr(GHashTable) query = g_hash_table_new(g_str_hash, g_str_equal);
    http.get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_to_query, query);
    answering.socket = http.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    answering.deadline = g_get_monotonic_time() + LONGEST_ANSWER_S * G_TIME_SPAN_SECOND;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) answer = route->answer(server->site.context, query, (Progress){still_wanted, 0, 1}, &error);
    if (!answer) {
        g_autofree char *late = g_strdup_printf(
            "this takes over %d s; shorten the duration, or run the command in a terminal", LONGEST_ANSWER_S);
        answer = json_object_new_object();
        put_text(answer, "error", error->code == ERROR_CANCELLED ? late : error->message);
    }
    return reply(connection, error ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_OK, "application/json",
                 json_object_to_json_string_ext(answer, JSON_C_TO_STRING_PLAIN));
}

static enum MHD_Result handle(void *context, Connection *connection, const char *url, const char *method,
                              const char *version G_GNUC_UNUSED, const char *upload G_GNUC_UNUSED, size_t *upload_size,
                              void **started) {
    const Server *server = context;
    if (!is_from_own_page(connection) || !has_secret(server, url))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Open the address that simprof explore printed.\n");
    if (!g_str_equal(method, MHD_HTTP_METHOD_GET))
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.\n");
    if (*upload_size > 0) return MHD_NO;
    // An answer at the first call, which comes with the headers, would close the connection.
    if (!*started) {
        *started = context;
        return MHD_YES;
    }
    const char *name = url + strlen(server->path);
    if (!*name) return reply(connection, MHD_HTTP_OK, "text/html; charset=utf-8", server->site.page);
    for (const Route *route = server->site.routes; route->name; route++)
        if (g_str_equal(route->name, name)) return follow(server, route, connection);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

Server *server_start(const Site *site, uint16_t port, GError **error) {
    if (!http_library_load(&http, error)) return NULL;
    uint64_t secret[2];
    if (getentropy(secret, sizeof secret) != 0) {
        fail_run(error, "cannot draw a secret for the address: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Server) server = g_new0(Server, 1);
    server->site = *site;
    server->path = g_strdup_printf("/%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x/", secret[0], secret[1]);
    struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    server->daemon = http.start_daemon(MHD_USE_EPOLL, port, NULL, NULL, handle, server, MHD_OPTION_SOCK_ADDR, &loopback,
                                       MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
                                       MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_END);
    if (!server->daemon) {
        fail_run(error, "cannot listen on port %u: %s. Without --port, any free one is taken", port, g_strerror(errno));
        return NULL;
    }
    server->address = g_strdup_printf(
        "http://127.0.0.1:%u%s", http.get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port, server->path);
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return g_steal_pointer(&server);
}

void server_free(Server *server) {
    if (!server) return;
    if (server->daemon) http.stop_daemon(server->daemon);
    g_free(server->path);
    g_free(server->address);
    g_free(server);
}

const char *server_address(const Server *server) {
    return server->address;
}

void server_run(Server *server) {
    while (!stopped) http.run_wait(server->daemon, WAKE_MS);
}

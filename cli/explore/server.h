// A web server for one person: on loopback, under a secret path, and deaf to other sites.
#pragma once

#include "base/progress.h"
#include "cli/output/document.h"

typedef struct {
    const char *name; // follows the address
    // `query` maps names to values. The progress cancels once the browser has hung up, or the time is up.
    json_object *(*answer)(void *context, GHashTable *query, Progress progress, GError **error);
} Route;

typedef struct {
    const char *page;    // the HTML at the address itself
    const Route *routes; // ends with an empty one
    void *context;
} Site;

typedef struct Server Server;

// Port 0 is any that is free. From here on, SIGINT and SIGTERM end server_run.
Server *server_start(const Site *site, uint16_t port, GError **error);
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

const char *server_address(const Server *server);

// Answers requests, one at a time.
void server_run(Server *server);

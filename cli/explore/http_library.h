// libmicrohttpd, loaded when it is needed. Linked, it would bring GnuTLS and eight more libraries into every command's
// start, which they would double.
#pragma once

#include "base/error.h"

#include <microhttpd.h>

#define EACH_HTTP_FUNCTION(X)                                                                                          \
    X(start_daemon)                                                                                                    \
    X(stop_daemon)                                                                                                     \
    X(run_wait)                                                                                                        \
    X(get_daemon_info)                                                                                                 \
    X(get_connection_info)                                                                                             \
    X(get_connection_values)                                                                                           \
    X(lookup_connection_value)                                                                                         \
    X(create_response_from_buffer)                                                                                     \
    X(add_response_header)                                                                                             \
    X(queue_response)                                                                                                  \
    X(destroy_response)

// Its functions, named without their MHD_.
typedef struct {
#define MEMBER(name) typeof(MHD_##name) *(name);
    EACH_HTTP_FUNCTION(MEMBER)
#undef MEMBER
} HttpLibrary;

bool http_library_load(HttpLibrary *library, GError **error);

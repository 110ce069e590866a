#include "cli/explore/http_library.h"

#include <dlfcn.h>

bool http_library_load(HttpLibrary *library, GError **error) {
    void *handle = dlopen("libmicrohttpd.so.12", RTLD_NOW);
#define AND_FOUND(name) &&(library->name = dlsym(handle, "MHD_" #name))
    return (handle EACH_HTTP_FUNCTION(AND_FOUND)) ||
           fail_run(error, "explore needs libmicrohttpd (apt install libmicrohttpd12): %s", dlerror());
}

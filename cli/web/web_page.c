#include "cli/web/web_page.h"

#include "base/embedded.h"

static const Embedded FILES[] = {
#include "cli/web.inc"
};

const char *web_file(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++)
        if (g_str_equal(FILES[i].name, name)) return FILES[i].text;
    g_assert_not_reached();
}

void add_markup(GString *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_string_append(page, markup);
}

static char *hash_of(const char *script) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

GString *web_page(const char *title, const char *body, const char *script, json_object *data) {
    g_autofree char *code =
        g_strconcat(web_file("charts.js"), web_file("pictures.js"), web_file("views.js"), script, NULL);
    g_autofree char *hash = hash_of(code);
    // With no < in it, no name can end the element.
    g_auto(GStrv) pieces = g_strsplit(json_object_to_json_string_ext(data, JSON_C_TO_STRING_PLAIN), "<", -1);
    g_autofree char *json = g_strjoinv("\\u003c", pieces);
    GString *page = g_string_new(NULL);
    add_markup(page,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; connect-src 'self'; "
               "img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
               "<link rel=\"icon\" href=\"data:,\">\n<title>%s</title>\n",
               hash, title);
    g_string_append_printf(page,
                           "<style>\n%s</style>\n</head>\n<body>\n%s"
                           "<script type=\"application/json\" id=\"data\">%s</script>\n"
                           "<script type=\"module\">%s</script>\n</body>\n</html>\n",
                           web_file("style.css"), body, json, code);
    return page;
}

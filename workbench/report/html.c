/* Puts the report's page together from the files in page/ and ../page/, the libraries that they use, and the data. */
#include <stdlib.h>
#include <string.h>

#include "workbench/report/libraries.h"
#include "workbench/report/parts.h"

// clang-format off
static const char frame[] = {
#include "embedded/workbench/report/page/page.html.inc"
};
static const char styles[] = {
#include "embedded/workbench/page/all.css.inc"
#include "embedded/workbench/report/page/all.css.inc"
};
static const char scripts[] = {
#include "embedded/workbench/page/all.js.inc"
#include "embedded/workbench/report/page/all.js.inc"
};
static const char notices[] = {
    "\n\n===== Leaflet =====\n\n"
#include "embedded/usr/share/doc/libjs-leaflet/copyright.inc"
    "\n\n===== dygraphs =====\n\n"
#include "embedded/usr/share/doc/libjs-dygraphs/copyright.inc"
    "\n\n===== dagre =====\n\n"
#include "embedded/usr/share/doc/node-dagre-layout/copyright.inc"
    "\n\n===== graphlib, within dagre =====\n\n"
#include "embedded/usr/share/doc/node-graphlibrary/copyright.inc"
    "\n\n===== Lodash, within dagre =====\n\n"
#include "embedded/usr/share/doc/node-lodash/copyright.inc"
};
// clang-format on

/* In JSON a `<` can only be within a string, where its escape cannot end the script element. */
static void append_json(GString *page, const char *json) {
    for (const char *end = NULL; *json; json = end + (*end == '<')) {
        end = strchrnul(json, '<');
        g_string_append_len(page, json, end - json);
        g_string_append(page, *end ? "\\u003c" : "");
    }
}

static void append_data(GString *page, const Report *report) {
    g_autofree char *json = json_dumps(report->json, JSON_COMPACT);
    g_string_append(page, "{\"report\":");
    append_json(page, json);
    g_string_append(page, ",\"pool\":[");
    append_json(page, report->pool.text->str);
    g_string_append(page, "null]}");
}

static void append_escaped(GString *page, const char *text) {
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(page, escaped);
}

static void append_part(GString *page, const Report *report, const char *slot) {
    if (g_str_has_prefix(slot, "{{styles}}"))
        g_string_append(g_string_append(page, page_library_styles), styles);
    else if (g_str_has_prefix(slot, "{{libraries}}"))
        g_string_append(page, page_libraries);
    else if (g_str_has_prefix(slot, "{{scripts}}"))
        g_string_append(page, scripts);
    else if (g_str_has_prefix(slot, "{{notices}}"))
        append_escaped(page, notices);
    else
        append_data(page, report);
}

GString *report_page(const Report *report) {
    GString *page = g_string_new(NULL);
    const char *rest = frame;
    for (const char *slot = NULL; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        g_string_append_len(page, rest, slot - rest);
        append_part(page, report, slot);
    }
    return g_string_append(page, rest);
}

#include "workbench/serve/static_page.h"

#include <glib.h>

#include "workbench/report/libraries.h"

// clang-format off
static const char frame[] = {
#include "embedded/workbench/serve/page/page.html.inc"
};
static const char editor_styles[] = {
#include "embedded/usr/share/javascript/codemirror/lib/codemirror.css.inc"
#include "embedded/usr/share/javascript/codemirror/addon/dialog/dialog.css.inc"
#include "embedded/usr/share/javascript/codemirror/addon/hint/show-hint.css.inc"
};
static const char editor[] = {
#include "embedded/usr/share/javascript/codemirror/lib/codemirror.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/comment/comment.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/dialog/dialog.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/edit/closebrackets.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/edit/matchbrackets.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/hint/show-hint.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/mode/simple.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/search/searchcursor.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/search/search.js.inc"
#include "embedded/usr/share/javascript/codemirror/addon/selection/active-line.js.inc"
};
static const char styles[] = {
#include "embedded/workbench/page/all.css.inc"
#include "embedded/workbench/serve/page/all.css.inc"
};
static const char scripts[] = {
    "\"use strict\";\n"
#include "embedded/workbench/page/all.js.inc"
#include "embedded/workbench/serve/page/all.js.inc"
};
// clang-format on

const StaticFile *static_page_find(const char *address) {
    static const StaticFile files[] = {
        {"/", "text/html; charset=utf-8", frame},
        {"/libraries.css", "text/css; charset=utf-8", page_library_styles},
        {"/editor.css", "text/css; charset=utf-8", editor_styles},
        {"/page.css", "text/css; charset=utf-8", styles},
        {"/libraries.js", "text/javascript; charset=utf-8", page_libraries},
        {"/editor.js", "text/javascript; charset=utf-8", editor},
        {"/page.js", "text/javascript; charset=utf-8", scripts},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (g_str_equal(files[i].address, address))
            return &files[i];
    return NULL;
}

#include "workbench/report/libraries.h"

// clang-format off
const char page_library_styles[] = {
#include "embedded/usr/share/javascript/leaflet/leaflet.css.inc"
    "\n"
#include "embedded/usr/share/javascript/dygraphs/dygraph.css.inc"
    "\n"
};
const char page_libraries[] = {
#include "embedded/usr/share/javascript/leaflet/leaflet.min.js.inc"
    "\n;"
#include "embedded/usr/share/javascript/dygraphs/dygraph.min.js.inc"
    "\n;"
#include "embedded/usr/share/nodejs/dagre/dist/dagre.min.js.inc"
};
// clang-format on

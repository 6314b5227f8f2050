/* Leaflet, dygraphs and dagre, which the report and the workbench both embed. */
#ifndef WORKBENCH_REPORT_LIBRARIES_H
#define WORKBENCH_REPORT_LIBRARIES_H

extern const char page_libraries[], page_library_styles[];

#endif

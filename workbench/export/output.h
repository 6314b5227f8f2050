/* The file that an export goes to. */
#ifndef WORKBENCH_EXPORT_OUTPUT_H
#define WORKBENCH_EXPORT_OUTPUT_H

#include "workbench/export/export.h"

/* The format that a file's ending picks. NULL after saying that there is none. */
const ExportFormat *output_format(const char *path);
/* Writes `export->output`, unless anything but an earlier export would be lost. It writes aside and then renames, so
 * that a failure or an interruption leaves things as they were. A link is followed. */
ExitStatus output_write(Export *export, const ExportFormat *format);

#endif

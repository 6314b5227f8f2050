/* A table with two arguments, or whose `x` holds words, months or days of the year. */
#ifndef MODEL_DATA_BIND_SURFACE_H
#define MODEL_DATA_BIND_SURFACE_H

#include "model/data/bind_table.h"
#include "model/data/table_axis.h"

/* A spreadsheet turns `01 Oct` into a date. So in a workbook, dates that lie within one year stand for its days. */
bool surface_has_days_as_dates(const Table *table, const TableAxis *x);
/* Whether `x` holds anything but numbers. */
bool surface_has_named_rows(const Table *table, const TableAxis *x);
/* `y` has no name if the table has `columns`. It lives as long as the model. NULL after reporting. */
const BoundSurface *bind_surface(Model *model, const Member *member, const Table *table, TableAxis *x, TableAxis *y);

#endif

/* A stock's step under way, on its way to and from a snapshot. */
#ifndef KERNEL_SNAPSHOT_STOCKS_H
#define KERNEL_SNAPSHOT_STOCKS_H

#include "kernel/snapshot/records.h"

/* Free the bytes of `held`. */
StockRecord stock_record(const Run *run, uint32_t stock);
/* Once the stock's flow has its saved gain and times. */
void stock_restore(Restore *restore, uint32_t stock, const StockRecord *record, Conversion conversion);

#endif

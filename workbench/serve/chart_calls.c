/* The model's named charts, as it is now written. */
#include "model/lower/charts.h"
#include "workbench/serve/outline_model.h"

/* {choices} gives {charts}, of the type ChartSpec. */
static json_t *list_charts(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    const Charts *charts = catalogue ? catalogue->model->charts : NULL;
    return json_pack("{so}", "charts", charts ? json_loads(charts->json, 0, NULL) : json_array());
}

const PageCallEntry chart_calls[] = {
    {"chart_list", IN_CHECK_WORKER, list_charts},
    {0},
};

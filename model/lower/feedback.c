#include "model/lower/feedback.h"

#include "model/formula/ids.h"
#include "model/lower/reads.h"

/* The search is charged for each name that it looks at, and for each formula that it keeps. What a stock needs beyond
 * its own allowance comes out of one for the whole model, which bounds the time and memory of a load. */
enum { COST_OF_FORMULA = 200, STOCK_ALLOWANCE = 256 * COST_OF_FORMULA, MODEL_ALLOWANCE = 1000000000 };

/* Each mark holds the number of the last search to set it. */
typedef struct {
    uint32_t reached_in, found_in;
    uint32_t depth; /* greater than that of each plain process that it reads; 0 if it is not plain */
} ProcessMarks;

struct Feedback {
    Model *model;
    Ids *readers; /* by resource: the plain processes */
    ProcessMarks *processes;
    GArray *found; /* processes */
    uint32_t search;
    int64_t allowance;
};

static const Step *step_of(const Feedback *feedback, uint32_t process) {
    return job_at(feedback->model, process)->process->steps;
}

/* The plain process that alone gives the resource, or NO_ID. */
static uint32_t plain_producer(const Feedback *feedback, uint32_t id) {
    const Resource *resource = resource_at(feedback->model, id);
    bool is_alone = resource->supply != SUPPLY_SHARED && resource->producers.count == 1;
    return is_alone && feedback->processes[resource->producers.items[0]].depth ? resource->producers.items[0] : NO_ID;
}

static void find_depths(Feedback *feedback) {
    uint32_t count = feedback->model->lowering->jobs->len;
    g_autofree uint32_t *awaited = g_new0(uint32_t, count + 1);
    for (uint32_t id = 0; id < count; id++) {
        if (!feedback->processes[id].depth)
            continue;
        Ids reads = step_of(feedback, id)->reads;
        for (uint32_t i = 0; i < reads.count; i++) {
            uint32_t producer = plain_producer(feedback, reads.items[i]);
            if (producer != id && resource_at(feedback->model, reads.items[i])->supply != SUPPLY_CONSTANT)
                ids_add(feedback->model, &feedback->readers[reads.items[i]], id);
            awaited[id] += producer != NO_ID && producer != id;
        }
        if (!awaited[id])
            g_array_append_val(feedback->found, id);
    }
    for (guint next = 0; next < feedback->found->len; next++) {
        uint32_t id = g_array_index(feedback->found, uint32_t, next);
        Ids outputs = step_of(feedback, id)->outputs;
        for (uint32_t o = 0; o < outputs.count; o++) {
            Ids readers = feedback->readers[outputs.items[o]];
            for (uint32_t i = 0; plain_producer(feedback, outputs.items[o]) == id && i < readers.count; i++) {
                ProcessMarks *reader = &feedback->processes[readers.items[i]];
                reader->depth = MAX(reader->depth, feedback->processes[id].depth + 1);
                if (!--awaited[readers.items[i]])
                    g_array_append_val(feedback->found, readers.items[i]);
            }
        }
    }
}

Feedback *feedback_new(Model *model) {
    const Lowering *lowering = model->lowering;
    Feedback *feedback = g_new(Feedback, 1);
    *feedback = (Feedback){model, g_new0(Ids, lowering->resources->len), g_new0(ProcessMarks, lowering->jobs->len),
                           g_array_new(false, false, sizeof(uint32_t)), .allowance = MODEL_ALLOWANCE};
    for (uint32_t id = 0; id < lowering->jobs->len; id++)
        feedback->processes[id].depth = job_is_plain(job_at(model, id));
    find_depths(feedback);
    return feedback;
}

void feedback_free(Feedback *feedback) {
    g_free(feedback->readers);
    g_free(feedback->processes);
    g_array_unref(feedback->found);
    g_free(feedback);
}

static void reach_readers(Feedback *feedback, uint32_t resource, uint32_t deepest) {
    Ids readers = feedback->readers[resource];
    feedback->allowance -= readers.count;
    for (uint32_t i = 0; i < readers.count; i++) {
        ProcessMarks *reader = &feedback->processes[readers.items[i]];
        if (reader->reached_in != feedback->search && reader->depth <= deepest) {
            reader->reached_in = feedback->search;
            g_array_append_val(feedback->found, readers.items[i]);
        }
    }
}

/* Marks what lies downstream of the stock, as deep as anything that its rate reads. */
static void reach_downstream(Feedback *feedback, const ProcessDraft *stock) {
    Ids reads = stock->process->steps->reads;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < reads.count; i++) {
        uint32_t producer = plain_producer(feedback, reads.items[i]);
        deepest = MAX(deepest, producer == NO_ID ? 0 : feedback->processes[producer].depth);
    }
    g_array_set_size(feedback->found, 0);
    reach_readers(feedback, stock->shorthand->id, deepest);
    for (guint next = 0; next < feedback->found->len; next++) {
        uint32_t id = g_array_index(feedback->found, uint32_t, next);
        Ids outputs = step_of(feedback, id)->outputs;
        for (uint32_t i = 0; i < outputs.count; i++)
            if (plain_producer(feedback, outputs.items[i]) == id)
                reach_readers(feedback, outputs.items[i], deepest);
    }
}

static void keep_producers(Feedback *feedback, Ids reads) {
    feedback->allowance -= COST_OF_FORMULA + reads.count;
    for (uint32_t i = 0; i < reads.count; i++) {
        uint32_t id = plain_producer(feedback, reads.items[i]);
        ProcessMarks *marks = id == NO_ID ? NULL : &feedback->processes[id];
        if (marks && marks->reached_in == feedback->search && marks->found_in != feedback->search) {
            marks->found_in = feedback->search;
            g_array_append_val(feedback->found, id);
        }
    }
}

static int compare_depths(const void *a, const void *b, void *data) {
    const ProcessMarks *processes = data;
    uint32_t first = processes[*(const uint32_t *)a].depth, second = processes[*(const uint32_t *)b].depth;
    return (first > second) - (first < second);
}

Ids feedback_find(Feedback *feedback, const ProcessDraft *stock) {
    int64_t before = feedback->allowance;
    if (before < 0)
        return (Ids){0};
    feedback->search++;
    reach_downstream(feedback, stock);
    g_array_set_size(feedback->found, 0);
    keep_producers(feedback, stock->process->steps->reads);
    for (guint next = 0; next < feedback->found->len; next++)
        keep_producers(feedback, step_of(feedback, g_array_index(feedback->found, uint32_t, next))->reads);
    g_array_sort_with_data(feedback->found, compare_depths, feedback->processes);
    feedback->allowance = MIN(before, feedback->allowance + STOCK_ALLOWANCE);
    if (feedback->allowance < 0) {
        diagnostics_error(feedback->model->diagnostics, stock->process->where,
                          "too many stocks bear on their own rates through too many formulas to judge whether a step "
                          "of '%s' overshoots",
                          resource_at(feedback->model, stock->shorthand->id)->path);
        diagnostics_hint(feedback->model->diagnostics,
                         "if the steps are short enough, give those stocks 'as_written: true'");
    }
    return (Ids){(const uint32_t *)(void *)feedback->found->data, feedback->found->len};
}

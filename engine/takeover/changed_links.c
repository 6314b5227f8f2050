#include "engine/takeover/changed_links.h"

static const TreeObject *taker_of(const TreeObject *object) {
    const FlowLink *link = object ? object->link : NULL;
    return link && link->carries_water && water_is_taken_by(link->to) ? link->to : NULL;
}

/* NULL if it holds nothing. */
static const Clock *clock_of(const Plan *plan, const TreeObject *part) {
    const Member *stock = tree_named(part->resources, part->water == WATER_TREATMENT ? "sludge" : "volume");
    g_autofree char *path = g_strconcat(part->path, *part->path ? "." : "", stock->name, NULL);
    uint32_t id = plan_find_resource(plan, path);
    if (id == NO_ID || plan->resources[id].supply != SUPPLY_STOCK)
        return NULL;
    Ids producers = plan->resources[plan->resources[id].flow].producers;
    return &plan->clocks[plan->processes[producers.items[0]].clock];
}

/* The first at or after `now`. */
static Time next_tick(const Plan *plan, const TreeObject *part, Time now) {
    const Clock *clock = clock_of(plan, part);
    return clock ? time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, now)) : now;
}

/* Looks at the object's link and at those below it. `other` is the same object in the other model, or NULL. */
static char *find_fault(const Plan *plan, const TreeObject *object, const TreeObject *other, Time now) {
    const TreeObject *part = taker_of(object), *other_part = taker_of(other);
    if (part && other_part && g_str_equal(part->path, other_part->path))
        part = NULL;
    for (; part; part = part->water == WATER_TREATMENT ? taker_of(part) : NULL) {
        char tick[TIME_TEXT_SIZE];
        Time next = next_tick(plan, part, now);
        if (next != now)
            return g_strdup_printf("the link of '%s' changes within a step of '%s', so water would be lost or counted "
                                   "twice\n  go on to its next tick with --until %s, and make the change there",
                                   object->path, part->path, time_format(next, tick));
    }
    char *fault = NULL;
    for (uint32_t i = 0; !fault && i < object->children.count; i++) {
        const TreeObject *child = object->children.items[i];
        fault = find_fault(plan, child, other ? tree_child(other, child->name) : NULL, now);
    }
    return fault;
}

char *changed_links_fault(const Model *old, const Model *new_model, Time now) {
    const TreeObject *old_root = old->tree.objects.items[0], *new_root = new_model->tree.objects.items[0];
    char *fault = find_fault(&old->plan, old_root, new_root, now);
    return fault ? fault : find_fault(&new_model->plan, new_root, old_root, now);
}

static bool has_late_link(const TreeObject *part) {
    for (uint32_t i = 0; i < part->upstream.count; i++)
        if (water_feeds(part->upstream.items[i], part) && part->upstream.items[i]->link->is_late)
            return true;
    return false;
}

static bool tick_together(const Clock *a, const Clock *b) {
    return !a || !b ||
           (a->from == b->from && a->period.micros == b->period.micros && a->period.months == b->period.months);
}

/* Each part follows a new structure from its own next tick, and until then goes on gaining as it did. */
static char *find_clock_fault(const Plan *plan, const TreeObject *object, const Plan *other_plan,
                              const TreeObject *other) {
    const TreeObject *part = taker_of(object), *other_part = taker_of(other);
    if (part && !(other_part && g_str_equal(part->path, other_part->path)) &&
        (has_late_link(part) || (other_part && !tick_together(clock_of(plan, part), clock_of(other_plan, other_part)))))
        return g_strdup_printf(
            "the link of '%s' could change within a step of '%s', so water would be lost or counted "
            "twice; give the linked parts one 'step', or keep the links and switch a 'demand' or a 'flow'",
            object->path, part->path);
    char *fault = NULL;
    for (uint32_t i = 0; !fault && i < object->children.count; i++) {
        const TreeObject *child = object->children.items[i];
        fault = find_clock_fault(plan, child, other_plan, other ? tree_child(other, child->name) : NULL);
    }
    return fault;
}

char *changed_links_clock_fault(const Model *old, const Model *new_model) {
    const TreeObject *old_root = old->tree.objects.items[0], *new_root = new_model->tree.objects.items[0];
    char *fault = find_clock_fault(&old->plan, old_root, &new_model->plan, new_root);
    return fault ? fault : find_clock_fault(&new_model->plan, new_root, &old->plan, old_root);
}

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "engine/executor_types.h"
#include "model/load.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Archive *archive;
    Diagnostics *diagnostics;
    Model *model;
} Loaded;

static void loaded_clear(Loaded *loaded) {
    if (loaded->model)
        model_free(loaded->model);
    diagnostics_free(loaded->diagnostics);
    archive_free(loaded->archive);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loaded, loaded_clear)

static void add_file(Archive *archive, const char *name, const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    archive_restore(archive, (ArchiveEntry){name, bytes, true});
}

/* `others` holds the names and texts of further files. */
static Loaded load(const char *text, const char *const *others, LoadOptions options) {
    Loaded loaded = {.archive = archive_new(NULL)};
    loaded.diagnostics = diagnostics_new(loaded.archive);
    g_autofree char *whole = g_strconcat("situ: 1\n", text, NULL);
    add_file(loaded.archive, options.file = "m.yaml", whole);
    for (; others && *others; others += 2)
        add_file(loaded.archive, others[0], others[1]);
    loaded.model = model_load_tree(&options, EXECUTOR_TYPES, loaded.archive, loaded.diagnostics);
    return loaded;
}

static void describe_node(GString *out, const Node *node) {
    g_string_append(out, node->text ? node->text : "{");
    for (uint32_t i = 0; !node->text && i < node->count; i++) {
        g_string_append_printf(out, "%s%s%s", i ? ", " : "", node->keys ? node->keys[i]->text : "",
                               node->keys ? ": " : "");
        describe_node(out, node->items[i]);
    }
    g_string_append(out, node->text ? "" : "}");
}

static void describe_members(GString *out, const TreeObject *object, Members members) {
    for (uint32_t i = 0; i < members.count; i++) {
        g_string_append_printf(out, "%s.%s ", object->path, members.items[i].name);
        if (members.items[i].setting)
            g_string_append_printf(out, "= %s", members.items[i].setting->text);
        else
            describe_node(out, members.items[i].spec);
        g_string_append_c(out, '\n');
    }
}

/* A line for each member, with its setting or else its keys, and for each link from upstream. */
static void assert_tree(Loaded loaded, const char *expected) {
    if (!loaded.model)
        fail_msg("%s", diagnostics_render(loaded.diagnostics, false));
    g_autoptr(GString) out = g_string_new(NULL);
    for (uint32_t i = 0; loaded.model && i < loaded.model->tree.objects.count; i++) {
        const TreeObject *object = loaded.model->tree.objects.items[i];
        describe_members(out, object, object->resources);
        describe_members(out, object, object->processes);
        for (uint32_t k = 0; k < object->upstream.count; k++)
            g_string_append_printf(out, "%s <- %s\n", object->path, object->upstream.items[k]->name);
    }
    loaded_clear(&loaded);
    assert_string_equal(out->str, expected);
}

static void assert_refused(Loaded loaded, const char *words) {
    g_autofree char *messages = diagnostics_render(loaded.diagnostics, false);
    bool refused = !loaded.model;
    loaded_clear(&loaded);
    if (!refused || !strstr(messages, words))
        fail_msg("expected '%s', but got:\n%s", words, messages);
}

static const LoadOptions PLAIN = {0};

static void own_keys_merge_over_a_type(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"resources", "{unit: m, range: [0, 9], initial: 1, rate: r, every: 1h}", "{value: 5 cm}",
         "{unit: m, range: {0, 9}, value: 5 cm}"},
        {"resources", "{unit: m, initial: 1, rate: r, every: 1h}", "5 cm",
         "{unit: m, initial: 5 cm, rate: r, every: 1h}"},
        {"resources", "{shared: true, initial: 1}", "5", "{shared: true, initial: 5}"},
        {"resources", "{formula: a, as_written: true}", "{formula: b}", "{formula: b}"},
        {"resources", "{formula: a, as_written: true}", "{every: 1h}", "{formula: a, as_written: true, every: 1h}"},
        {"resources", "5 m", "{about: a}", "{value: 5 m, about: a}"},
        {"resources", "{formula: a, every: 1mo, initial: 0}", "{formula: b}", "{formula: b, every: 1mo, initial: 0}"},
        {"resources", "{rules: r.clp, inputs: [a], defaults: {x: 1}, every: 7d}", "{formula: b}",
         "{every: 7d, formula: b}"},
        {"resources", "{formula: a, every: 1d, from: f, priority: 2}", "{when: c}",
         "{formula: a, priority: 2, when: c}"},
        {"resources", "{formula: a, on_demand: true, valid: 7d}", "{every: 1d}", "{formula: a, every: 1d}"},
        {"resources", "{unit: m, data: {file: f, column: c}, valid: 2d}", "{is: y}", "{unit: m, is: y}"},
        {"resources", "{is: y}", "{ask: How much}", "{ask: How much}"},
        {"resources", "{data: {file: f, column: c, unit: m}}", "{data: {column: d}}",
         "{data: {file: f, column: d, unit: m}}"},
        {"resources", "{data: {file: f, column: c, unit: m}}", "{data: {file: g, column: d}}",
         "{data: {file: g, column: d}}"},
        {"resources", "{data: {file: f}, formula: a, on_demand: true}", "{formula: b}",
         "{data: {file: f}, formula: b, on_demand: true}"},
        {"resources", "{initial: 1, rate: r}", "{initial: 2}", "{initial: 2, rate: r}"},
        {"resources", "{formula: a, every: 1d}", "{on_demand: false}", "{formula: a, every: 1d, on_demand: false}"},
        {"processes", "{formulas: {a: 1, b: 2}}", "{formulas: {_t: 3, a: _t, c: 4}}",
         "{formulas: {_t: 3, a: _t, b: 2, c: 4}}"},
        {"processes", "{rules: r, inputs: [a], outputs: [b], also: [c]}", "{module: m.c}",
         "{inputs: {a}, outputs: {b}, module: m.c}"},
        {"processes", "{rules: r, inputs: {a: 1, b: 2}}", "{inputs: {b: 3}}", "{rules: r, inputs: {a: 1, b: 3}}"},
        {"processes", "{track: [s], initiators: 2, local: {a: 0}}", "{formulas: {a: 1}}", "{formulas: {a: 1}}"},
        {"processes", "{when: c, test_every: 1h, sql: {source: s, query: q}}", "{at: [t], sql: {query: r}}",
         "{at: {t}, sql: {source: s, query: r}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("types: {t: {%s: {x: %s}}}\nobjects: {o: {type: t, %s: {x: %s}}}",
                                                cases[i][0], cases[i][1], cases[i][0], cases[i][2]);
        g_autofree char *expected = g_strdup_printf("o.x %s\n", cases[i][3]);
        assert_tree(load(text, NULL, PLAIN), expected);
    }
}

static void objects_of_one_type_share_their_specs(void **state) {
    (void)state;
    g_auto(Loaded) loaded = load("types: {a: {resources: {x: {unit: m}}}, b: {type: a, resources: {x: 5}}}\n"
                                 "objects: {p: {type: b}, q: {each: {type: b, count: 100000}}}",
                                 NULL, PLAIN);
    TreeObjects objects = loaded.model->tree.objects;
    assert_int_equal(objects.count, 100003);
    assert_string_equal(objects.items[100002]->path, "q.n100000");
    assert_ptr_equal(tree_member(objects.items[1]->resources, "x")->spec,
                     tree_member(objects.items[100002]->resources, "x")->spec);
}

static void alternatives_lie_between_their_type_and_its_objects(void **state) {
    (void)state;
    const char *text =
        "types:\n  big: {resources: {lift: 9, cost: 9, noise: 9}}\n"
        "  pump: {resources: {cost: 1}, one_of: {small: {resources: {cost: 2, lift: 2}}, large: {type: big}}}\n"
        "objects: {p: {type: pump, resources: {lift: 3}}}";
    assert_tree(load(text, NULL, PLAIN), "p.cost {value: 2}\np.lift {value: 3}\n");
    assert_tree(load(text, NULL, (LoadOptions){.choices = TEXTS("p=small", "p=large")}),
                "p.cost {value: 1}\np.lift {value: 3}\np.noise {value: 9}\n");
}

static void the_root_and_each_child_have_their_own_choice(void **state) {
    (void)state;
    const char *text = "one_of:\n  none: {}\n  some: {each: {count: 2, type: {one_of: {a: {resources: {x: 1}}, b: "
                       "{resources: {x: 2}}}}}}";
    assert_tree(load(text, NULL, (LoadOptions){.choices = TEXTS("=some", "n2=b")}),
                "n1.index = 1\nn1.x {value: 1}\nn2.index = 2\nn2.x {value: 2}\nn2 <- n1\n");
    assert_refused(load(text, NULL, (LoadOptions){.choices = TEXTS("n2=b")}), "no object 'n2' in this situation");
    assert_refused(load(text, NULL, (LoadOptions){.choices = TEXTS("=som")}), "did you mean 'some'");
}

static void settings_reach_through_aliases_and_size_an_each(void **state) {
    (void)state;
    const char *text = "resources: {size: 5}\nobjects: {g: {resources: {size: {is: size}}, each: {count: size, type: "
                       "{resources: {x: 0}}}}}";
    assert_tree(load(text, NULL, (LoadOptions){.settings = TEXTS("size=9", "g.size = 1", "g.n1.x=7")}),
                ".size = 1\ng.size {is: size}\ng.n1.index = 1\ng.n1.x = 7\n");
    assert_refused(load(text, NULL, (LoadOptions){.settings = TEXTS("g.sise=1")}), "did you mean 'size'");
    assert_refused(load(text, NULL, (LoadOptions){.settings = TEXTS("x=1")}), "did you mean 'g.n1.x'");
    assert_refused(load(text, NULL, (LoadOptions){.settings = TEXTS("size")}), "PATH=VALUE");
}

static void columns_set_resources_under_listed_children_and_the_command_line(void **state) {
    (void)state;
    const char *text = "each: {file: r.csv, name: id, flows_to: to, type: {resources: {q: 0, Q: 0, depth: 1 m}}}\n"
                       "objects: {B_2: {resources: {Q: 8}}}";
    const char *rows = "id;to;Q;Depth (ft)\nsea;;1,5;\nB 2;sea;2;3\n1a;sea;3;4 m\n";
    assert_tree(load(text, TEXTS("r.csv", rows), (LoadOptions){.settings = TEXTS("n1a.Q=9")}),
                "B_2.Q {value: 8}\nB_2.depth = 0.9144\nB_2.q {value: 0}\n"
                "n1a.Q = 9\nn1a.depth = 4\nn1a.q {value: 0}\n"
                "sea.Q = 1.5\nsea.depth {value: 1 m}\nsea.q {value: 0}\nsea <- B_2\nsea <- n1a\n");
}

static void bad_rows_are_located(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"id,to\na b,\na-b,\n", "r.csv:3:1: error: two rows, 'a b' and 'a-b', would both be named 'a_b'"},
        {"id,to\nlake,\nbrook,laek\n", "did you mean 'lake'"},
        {"id,to\na,b\nb,c\nc,b\n", "b -> c -> b"},
        {"id,to\na,\n,a\n", "r.csv:3:1: error: row 2 has no name"},
        {"id,to,rain\na,,5-10\n", "r.csv:2:4: error: '5-10' in the column 'rain' is not a number"},
        {"id,to,rain\na,,1/2\n", "is not a number"},
        {"id,to,rain\na,,1\n", "outside the row's object"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(load("resources: {rain: 1}\neach: {file: r.csv, name: id, flows_to: to, type: {resources: "
                            "{rain: {is: rain}}}}",
                            TEXTS("r.csv", cases[i][0]), PLAIN),
                       cases[i][1]);
}

static void a_file_included_by_two_routes_counts_once(void **state) {
    (void)state;
    assert_tree(load("include: [x/a.yaml, b.yaml]\nresources: {m: 0}",
                     TEXTS("x/a.yaml", "about: a\ninclude: [../c.yaml]", "b.yaml", "about: b\ninclude: c.yaml",
                           "c.yaml", "resources: {c: 1}"),
                     PLAIN),
                ".c {value: 1}\n.m {value: 0}\n");
    assert_refused(load("include: [a.yaml]", TEXTS("a.yaml", "include: [m.yaml]"), PLAIN), "includes itself");
    assert_refused(load("include: [a.yaml]\nseed: 1", TEXTS("a.yaml", "seed: 2"), PLAIN),
                   "a.yaml:1:1: error: 'seed' is defined twice");
}

static void bad_structure_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"resorces: {}", "did you mean 'resources'"},
        {"types: {unused: {proceses: {}}}", "did you mean 'processes'"},
        {"types: {weir: {}}\nobjects: {a: {type: wier}}", "did you mean 'weir'"},
        {"types: {a: {type: b}, b: {type: a}}\ntype: a", "a -> b -> a"},
        {"types: {a: {objects: {l: {type: a}, r: {type: a}}}}\ntype: a", "deeper than the limit of 64"},
        {"types: {a: {each: {type: a, count: 1}}}\ntype: a", "deeper than the limit of 64"},
        {"each: {count: 2, type: {each: {count: 2000000}}}", "limit of 2000000 objects"},
        {"resources: {2nd: 1}", "cannot be a name"},
        {"resources: {a: 1}\nobjects: {a: {}}", "both an object and a resource"},
        {"resources: {closure: 31/12/2055}", "a date or a calculation"},
        {"resources: {closure: {value: 2055/12/31}}", "a date or a calculation"},
        {"resources: [a]", "not a list"},
        {"one_of: {}", "no alternatives"},
        {"one_of: {a: {one_of: {b: {}}}}", "move this one to a child"},
        {"each: {type: {}}", "needs a 'count'"},
        {"each: {count: 2, file: f.csv}", "does not go with 'count'"},
        {"each: {file: f.csv}", "needs 'name'"},
        {"time: {zone: Europe/Oslo}", "fixed offset"},
        {"objects: {pit: {geometry: POINT(1)}}", "the geometry of 'pit'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(load(cases[i][0], NULL, PLAIN), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_keys_merge_over_a_type),
        cmocka_unit_test(objects_of_one_type_share_their_specs),
        cmocka_unit_test(alternatives_lie_between_their_type_and_its_objects),
        cmocka_unit_test(the_root_and_each_child_have_their_own_choice),
        cmocka_unit_test(settings_reach_through_aliases_and_size_an_each),
        cmocka_unit_test(columns_set_resources_under_listed_children_and_the_command_line),
        cmocka_unit_test(bad_rows_are_located),
        cmocka_unit_test(a_file_included_by_two_routes_counts_once),
        cmocka_unit_test(bad_structure_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

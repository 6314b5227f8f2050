#include "executors/given.h"

#include <math.h>

#include "expert/executor.h"
#include "model/geometries.h"
#include "model/workspace.h"

static void note_port(Activation *activation, const Port *port, double value, GString *note) {
    if (isnan(value))
        return;
    g_autofree char *wkt = port->type->kind == VALUE_GEOMETRY
                               ? geometries_wkt(activation->workspace->model, activation->run, value)
                               : NULL;
    g_string_append_printf(note, "%s\n%s", port->name, wkt ? wkt : "");
    if (!wkt)
        port_append_value(port, note, value);
    activation_note(activation, NOTE_GIVEN, note->str);
}

void given_note_input(Activation *activation, const Port *port, double value) {
    g_autoptr(GString) note = g_string_new(NULL);
    note_port(activation, port, value, note);
}

void given_note_output(Activation *activation, const Port *port, double value) {
    g_autoptr(GString) note = g_string_append_c(g_string_new(NULL), GIVEN_OUTPUT_MARK);
    note_port(activation, port, value, note);
}

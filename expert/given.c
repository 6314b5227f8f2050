#include "expert/given.h"

#include <math.h>

#include "expert/executor.h"

void given_note(Activation *activation, const Port *port, double value) {
    if (isnan(value))
        return;
    g_autoptr(GString) note = g_string_append_c(g_string_new(port->name), '\n');
    port_append_value(port, note, value);
    activation_note(activation, NOTE_GIVEN, note->str);
}

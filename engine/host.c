#include "engine/host.h"

#include "base/secrets.h"

G_GNUC_PRINTF(3, 0) static void tell(const EngineHost *host, Message message, const char *format, va_list arguments) {
    if (!host->message)
        return;
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = message.kind == MESSAGE_NOTE ? NULL : secrets_strip(text);
    message.text = safe ? safe : text;
    host->message(host->context, &message);
}

situ_status host_fail(const EngineHost *host, situ_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tell(host, (Message){.kind = MESSAGE_ERROR}, format, arguments);
    va_end(arguments);
    return status;
}

situ_status host_fail_store(const EngineHost *host, situ_status status, const Store *store) {
    return host_fail(host, status, "%s", store_error(store));
}

void host_warn(const EngineHost *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tell(host, (Message){.kind = MESSAGE_WARNING}, format, arguments);
    va_end(arguments);
}

void host_note(const EngineHost *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tell(host, (Message){.kind = MESSAGE_NOTE}, format, arguments);
    va_end(arguments);
}

situ_status host_refuse_replay(const EngineHost *host, const char *cure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tell(host, (Message){.kind = MESSAGE_ERROR, .cure = cure}, format, arguments);
    va_end(arguments);
    return SITU_BAD_INPUT;
}

void host_report(const EngineHost *host, const Diagnostics *diagnostics) {
    if (host->diagnostics)
        host->diagnostics(host->context, diagnostics);
}

bool host_is_interrupted(const EngineHost *host) { return host->interrupted && host->interrupted(host->context); }

void host_defer_interrupts(const EngineHost *host) {
    if (host->defer_interrupts)
        host->defer_interrupts(host->context);
}

Store *host_open_store(const EngineHost *host, const char *path, StoreAccess access) {
    g_autofree char *why = NULL;
    Store *store = store_open(path, access, &why);
    if (!store)
        host_fail(host, SITU_BAD_INPUT, "%s", why);
    return store;
}

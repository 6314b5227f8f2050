/* A span is a SHA-256 digest of the rest, and then values as tables/rows.h spells them: the version, `from`, `to`, and
 * the entries in order of time. An entry is its time; its statement, as text at first and then as the number of that
 * text; and its arguments and answer, each as a size followed by so many bytes. */
#include "db/store/journal.h"

#include <string.h>

#include "tables/rows.h"

enum { VERSION = 1, DIGEST_SIZE = 32 };

typedef struct {
    Time time;
    const char *statement;
    GBytes *arguments, *answer;
} Entry;

typedef struct {
    Time from, to;
    GBytes *bytes;
    RowsReader entries;
} Span;

struct Journal {
    GStringChunk *statements; /* interned, so that their addresses tell them apart */
    GArray *written;          /* Entry: the open span */
    size_t written_size;
    GHashTable *latest; /* a set of Entry: each question's last answer in the open span, and when it was last given */
    GHashTable *once;   /* a set of Entry, without answers: what journal_record_once() has written; or NULL */

    GArray *spans;  /* those handed back, by time */
    Span replaying; /* as far as it has been read */
    Time replayed_to;
    GPtrArray *replayed_statements;
    GHashTable *replayed; /* like `latest` */
};

static guint entry_hash(const void *data) {
    const Entry *entry = data;
    return g_direct_hash(entry->statement) ^ g_bytes_hash(entry->arguments);
}

static gboolean entry_equal(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    return first->statement == second->statement && g_bytes_equal(first->arguments, second->arguments);
}

static void entry_clear(void *data) {
    Entry *entry = data;
    g_bytes_unref(entry->arguments);
    g_bytes_unref(entry->answer);
}

static void entry_free(void *entry) {
    entry_clear(entry);
    g_free(entry);
}

static Entry entry_ref(Entry entry) {
    return (Entry){entry.time, entry.statement, g_bytes_ref(entry.arguments), g_bytes_ref(entry.answer)};
}

static void span_clear(void *span) { g_bytes_unref(((Span *)span)->bytes); }

Journal *journal_new(void) {
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){.statements = g_string_chunk_new(1024),
                         .written = g_array_new(FALSE, FALSE, sizeof(Entry)),
                         .latest = g_hash_table_new_full(entry_hash, entry_equal, entry_free, NULL),
                         .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
                         .replayed_statements = g_ptr_array_new(),
                         .replayed = g_hash_table_new_full(entry_hash, entry_equal, entry_free, NULL)};
    g_array_set_clear_func(journal->written, entry_clear);
    g_array_set_clear_func(journal->spans, span_clear);
    return journal;
}

void journal_free(Journal *journal) {
    if (!journal)
        return;
    g_array_unref(journal->written);
    g_hash_table_unref(journal->latest);
    g_clear_pointer(&journal->once, g_hash_table_unref);
    g_array_unref(journal->spans);
    g_ptr_array_unref(journal->replayed_statements);
    g_hash_table_unref(journal->replayed);
    g_string_chunk_free(journal->statements);
    g_free(journal);
}

static Entry key_of(Journal *journal, Question question) {
    return (Entry){.statement = g_string_chunk_insert_const(journal->statements, question.statement),
                   .arguments = question.arguments};
}

void journal_record(Journal *journal, Time now, Question question, GBytes *answer) {
    Entry entry = key_of(journal, question);
    Entry *latest = g_hash_table_lookup(journal->latest, &entry);
    if (latest && g_bytes_equal(latest->answer, answer)) {
        latest->time = now;
        return;
    }
    entry.time = now;
    entry.answer = answer;
    g_array_append_vals(journal->written, (Entry[]){entry_ref(entry)}, 1);
    g_hash_table_add(journal->latest, g_memdup2((Entry[]){entry_ref(entry)}, sizeof entry));
    journal->written_size += sizeof entry + g_bytes_get_size(entry.arguments) + g_bytes_get_size(answer);
}

void journal_record_once(Journal *journal, Time now, Question question, GBytes *answer) {
    if (!journal->once)
        journal->once = g_hash_table_new_full(entry_hash, entry_equal, entry_free, NULL);
    Entry entry = key_of(journal, question);
    if (g_hash_table_contains(journal->once, &entry))
        return;
    g_bytes_ref(entry.arguments);
    g_hash_table_add(journal->once, g_memdup2(&entry, sizeof entry));
    journal_record(journal, now, question, answer);
}

size_t journal_size(const Journal *journal) { return journal->written_size; }

static void put_integer(GString *bytes, int64_t integer) {
    rows_put(bytes, (SqlValue){.kind = SQL_INTEGER, .integer = integer});
}

static void put_bytes(GString *bytes, GBytes *more) {
    put_integer(bytes, (int64_t)g_bytes_get_size(more));
    g_string_append_len(bytes, g_bytes_get_data(more, NULL), (gssize)g_bytes_get_size(more));
}

static void digest_of(const char *span, size_t size, guint8 digest[DIGEST_SIZE]) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)span + DIGEST_SIZE, (gssize)(size - DIGEST_SIZE));
    g_checksum_get_digest(checksum, digest, &(gsize){DIGEST_SIZE});
}

GBytes *journal_take(Journal *journal, Time from, Time to) {
    g_autoptr(GString) span = g_string_set_size(g_string_new(""), DIGEST_SIZE);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    put_integer(span, VERSION);
    put_integer(span, from);
    put_integer(span, to);
    for (guint i = 0; i < journal->written->len; i++) {
        const Entry *entry = &g_array_index(journal->written, Entry, i);
        if (entry->time >= to && journal->once)
            g_hash_table_remove(journal->once, entry);
        if (entry->time >= to)
            continue;
        void *number = NULL;
        put_integer(span, entry->time);
        if (g_hash_table_lookup_extended(numbers, entry->statement, NULL, &number)) {
            put_integer(span, GPOINTER_TO_UINT(number));
        } else {
            rows_put(span, (SqlValue){.kind = SQL_TEXT, .text = entry->statement});
            g_hash_table_insert(numbers, (char *)entry->statement, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        }
        put_bytes(span, entry->arguments);
        put_bytes(span, entry->answer);
    }
    g_array_set_size(journal->written, 0);
    g_hash_table_remove_all(journal->latest);
    journal->written_size = 0;
    if (g_hash_table_size(numbers) == 0)
        return NULL;
    digest_of(span->str, span->len, (guint8 *)span->str);
    return g_string_free_to_bytes(g_steal_pointer(&span));
}

static bool take_integer(RowsReader *reader, int64_t *integer) {
    SqlValue value = {0};
    bool taken = rows_take(reader, &value) && value.kind == SQL_INTEGER;
    *integer = value.integer;
    return taken;
}

/* The number of spans that begin at `time` or before. */
static guint count_spans_by(const Journal *journal, Time time) {
    guint low = 0, high = journal->spans->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(journal->spans, Span, middle).from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool journal_replay(Journal *journal, GBytes *bytes, char **why) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    guint8 digest[DIGEST_SIZE];
    Span span = {0};
    int64_t version = 0;
    if (size > DIGEST_SIZE) {
        digest_of(data, size, digest);
        span.entries = (RowsReader){data + DIGEST_SIZE, data + size};
    }
    if (size <= DIGEST_SIZE || memcmp(digest, data, DIGEST_SIZE) != 0 || !take_integer(&span.entries, &version) ||
        version != VERSION || !take_integer(&span.entries, &span.from) || !take_integer(&span.entries, &span.to)) {
        *why = g_strdup_printf("the journal of queries is %s", version > VERSION ? "from a newer Situ" : "damaged");
        return false;
    }
    span.bytes = g_bytes_ref(bytes);
    g_array_insert_val(journal->spans, count_spans_by(journal, span.from), span);
    return true;
}

static const Span *find_span(const Journal *journal, Time now) {
    guint count = count_spans_by(journal, now);
    const Span *span = count ? &g_array_index(journal->spans, Span, count - 1) : NULL;
    return span && now < span->to ? span : NULL;
}

bool journal_is_replaying(const Journal *journal, Time now) { return find_span(journal, now) != NULL; }

static GBytes *take_bytes(RowsReader *reader) {
    int64_t size = 0;
    if (!take_integer(reader, &size) || size < 0 || size > reader->end - reader->at)
        return NULL;
    reader->at += size;
    return g_bytes_new(reader->at - size, (size_t)size);
}

/* NULL if the next entry lies after `now`, or there is none. */
static const Entry *replay_entry(Journal *journal, Time now) {
    RowsReader reader = journal->replaying.entries;
    GPtrArray *statements = journal->replayed_statements;
    Entry entry = {0};
    SqlValue statement;
    if (!take_integer(&reader, &entry.time) || entry.time > now || !rows_take(&reader, &statement))
        return NULL;
    if (statement.kind == SQL_TEXT) {
        statement.integer = statements->len;
        g_ptr_array_add(statements, g_string_chunk_insert_const(journal->statements, statement.text));
    }
    entry.arguments = take_bytes(&reader);
    entry.answer = take_bytes(&reader);
    if (!entry.arguments || !entry.answer || (uint64_t)statement.integer >= statements->len) {
        entry_clear(&entry);
        return NULL;
    }
    entry.statement = g_ptr_array_index(statements, statement.integer);
    Entry *kept = g_memdup2(&entry, sizeof entry);
    g_hash_table_add(journal->replayed, kept);
    journal->replaying.entries = reader;
    return kept;
}

static void replay_until(Journal *journal, const Span *span, Time now) {
    if (span->bytes != journal->replaying.bytes || now < journal->replayed_to) {
        journal->replaying = *span;
        g_ptr_array_set_size(journal->replayed_statements, 0);
        g_hash_table_remove_all(journal->replayed);
    }
    journal->replayed_to = now;
    while (replay_entry(journal, now))
        continue;
}

GBytes *journal_recall(Journal *journal, Time now, Question question) {
    const Span *span = find_span(journal, now);
    if (span)
        replay_until(journal, span, now);
    Entry key = key_of(journal, question);
    const Entry *entry = g_hash_table_lookup(span ? journal->replayed : journal->latest, &key);
    return entry && (span || entry->time == now) ? entry->answer : NULL;
}

bool journal_visit(GBytes *span, bool (*each)(void *context, Question question, GBytes *answer), void *context) {
    Journal *journal = journal_new();
    g_autofree char *why = NULL;
    bool is_sound = journal_replay(journal, span, &why);
    if (is_sound)
        journal->replaying = g_array_index(journal->spans, Span, 0);
    for (const Entry *entry; is_sound && (entry = replay_entry(journal, TIME_NEVER));)
        if (!each(context, (Question){entry->statement, entry->arguments}, entry->answer))
            break;
    journal_free(journal);
    return is_sound;
}

// A driver that reaches no database, and describes tables and queries from the facts.
#include "runtime/facts/state.h"

typedef struct Offline {
    Driver driver;
    Database *database;
} Offline;

static const char *const order_names[] = {
    [ORDER_BY_POSITION] = "position",
    [ORDER_BY_ARRIVAL] = "arrival",
    [ORDER_BY_KEY] = "key",
    [ORDER_BY_ALL_COLUMNS] = "columns",
};

static Database *database_of(const Connection *connection) {
    return ((const Offline *)connection->driver)->database;
}

static bool member_is(const json_t *entry, const char *name, Str text) {
    return str_equal(json_text(json_object_get(entry, name)), text);
}

// Prefers this database's own table, but any will do if it is the only one, since a URL may have changed.
static const json_t *find_table(const Book *book, const Database *database, TableName name, bool only_own) {
    const json_t *tables = json_object_get(book->document, "tables");
    const json_t *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        if (!member_is(table, "name", name.name) || !member_is(table, "schema", name.schema))
            continue;
        if (member_is(table, "database", str_of(database->name)))
            return table;
        found = table;
        count++;
    }
    return count == 1 && !only_own ? found : NULL;
}

void facts_note_table(Database *database, TableName name, const Description *description) {
    Facts *facts = database->engine->facts;
    if (!facts || !facts->saved.document || database->reads_files ||
        find_table(&facts->saved, database, name, true))
        return;
    Book *book = &facts->saved;
    json_t *table = book_append(book, json_object_get(book->document, "tables"), json_object());
    book_set(book, table, "database", json_of_text(str_of(database->name)));
    book_set(book, table, "dialect", json_string(dialect_name(database->dialect)));
    book_set(book, table, "schema", json_of_text(name.schema));
    book_set(book, table, "name", json_of_text(name.name));
    book_set(book, table, "exists", json_boolean(description->exists));
    if (!description->exists)
        return;
    book_set(book, table, "entangled", json_boolean(description->entangled));
    book_set(book, table, "limited", json_boolean(description->source.hides_limit));
    book_set(book, table, "order", json_string(order_names[description->source.order]));
    json_t *key = book_set(book, table, "key", json_array());
    for (size_t i = 0; i < description->source.key.count; i++)
        book_append(book, key, json_integer((json_int_t)description->source.key.items[i]));
    book_set_fields(book, table, description->source.fields);
}

static bool get_fields(const Database *database, const json_t *entry, Arena *arena, Fields *fields) {
    bool is_own_dialect = member_is(entry, "dialect", str_of(dialect_name(database->dialect)));
    return book_get_fields(&database->engine->facts->given, entry, is_own_dialect, arena, fields);
}

static bool describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    Database *database = database_of(connection);
    const Book *book = &database->engine->facts->given;
    const json_t *table = find_table(book, database, name, false);
    if (!table)
        return book_is_stale(book, "they do not describe the table \"%.*s\"", STR_ARGS(name.name));
    *description = (Description){.exists = json_is_true(json_object_get(table, "exists")),
                                 .entangled = json_is_true(json_object_get(table, "entangled"))};
    Source *source = &description->source;
    source->hides_limit = json_is_true(json_object_get(table, "limited"));
    if (!description->exists || !get_fields(database, table, arena, &source->fields))
        return !description->exists;
    const json_t *key = json_object_get(table, "key");
    for (size_t i = 0; i < json_array_size(key); i++) {
        PUSH(arena, source->key, (size_t)json_integer_value(json_array_get(key, i)));
        if (source->key.items[i] >= source->fields.count)
            return book_is_damaged(book);
    }
    bool has_position = member_is(table, "order", str_of(order_names[ORDER_BY_POSITION])) &&
                        dialect_has_position(database->dialect, source->fields);
    source->order = has_position        ? ORDER_BY_POSITION
                    : source->key.count ? ORDER_BY_KEY
                                        : ORDER_BY_ALL_COLUMNS;
    return true;
}

static bool describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    (void)sql;
    Database *database = database_of(connection);
    const json_t *entry = database->engine->facts->described_query;
    return entry ? get_fields(database, entry, arena, fields)
                 : book_lacks(&database->engine->facts->given, (Topic){"query"});
}

static bool needs_connection(Connection *connection) {
    refuse(connection->context, "this step with no connection, since facts cannot stand in for it");
    return context_hint(connection->context, "leave out --facts");
}

static bool run(Connection *connection, Request *request) {
    (void)request;
    return needs_connection(connection);
}

static bool list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    (void)schema;
    (void)views;
    (void)arena;
    (void)names;
    return needs_connection(connection);
}

static bool open_nothing(Connection *connection, bool create) {
    (void)connection;
    (void)create;
    return true;
}

static void close_nothing(Connection *connection) {
    (void)connection;
}

static bool recover_nothing(Connection *connection) {
    (void)connection;
    return true;
}

static const Dialect *choose_dialect(const Database *database) {
    const Engine *engine = database->engine;
    json_t *dialects = json_object_get(engine->facts->given.document, "dialects");
    const json_t *saved = json_object_size(dialects) == 1 ? json_object_iter_value(json_object_iter(dialects))
                                                          : json_object_get(dialects, database->name);
    if (engine->options->dialect)
        return dialect_find(str_of(engine->options->dialect));
    return dialect_find(saved && !engine->options->database ? json_text(saved)
                                                            : str_of(database->url.dialect));
}

bool facts_stand_in(Database *database) {
    Context *context = database->engine->context;
    database->dialect = choose_dialect(database);
    if (!database->dialect)
        return context_fail(context, STATUS_USAGE, NULL, "name the dialect of %s with --dialect",
                            database->name);
    Offline *offline = NEW(&context->arena, Offline);
    offline->database = database;
    offline->driver = driver_traits(dialect_name(database->dialect));
    offline->driver.open = open_nothing;
    offline->driver.close = close_nothing;
    offline->driver.begin = needs_connection;
    offline->driver.recover = recover_nothing;
    offline->driver.run = run;
    offline->driver.describe_table = describe_table;
    offline->driver.describe_query = describe_query;
    offline->driver.list_tables = list_tables;
    database->driver = &offline->driver;
    return true;
}

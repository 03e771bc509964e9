// Describes tables from their metadata, and queries by dry runs. Neither is billed.
#include "runtime/drivers/bigquery/bigquery.h"

#include <inttypes.h>
#include <string.h>

// Where a schema's tables are listed, or NULL on failure. A schema is "dataset" or "project.dataset".
static const char *tables_url(BigQuery *self, Str schema, Arena *arena) {
    const char *dot = schema.length ? memrchr(schema.bytes, '.', schema.length) : NULL;
    size_t split = dot ? (size_t)(dot - schema.bytes) : 0;
    Str project = dot ? str_slice(schema, 0, split) : str_of(self->project);
    Str dataset =
        schema.length ? str_slice(schema, split + (dot != NULL), schema.length) : str_of(self->dataset);
    if (dataset.length == 0) {
        fail(self->base.context, "sqlalchemy.exc.ProgrammingError",
             "the connection to BigQuery has no dataset to look for tables in");
        context_hint(self->base.context,
                     "name one in the URL, as bigquery://project/dataset, or in the table's name");
        return NULL;
    }
    // Stand-ins for temporary tables have to go somewhere.
    if (!*self->dataset && str_is(project, self->project))
        self->dataset = str_copy(&self->base.context->arena, dataset).bytes;
    return api_url(self, arena, project, "datasets/%s/tables", http_escape(arena, dataset));
}

// A primary key is never enforced, so it cannot order rows.
bool bigquery_describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    BigQuery *self = (BigQuery *)connection;
    *description = (Description){.source.order = ORDER_BY_ALL_COLUMNS};
    if (!sql_can_name_table(connection->dialect, arena, name.name))
        return true;
    const char *url = tables_url(self, name.schema, arena);
    if (!url ||
        !api_send(self,
                  (HttpRequest){"GET", arena_printf(arena, "%s/%s", url, http_escape(arena, name.name))},
                  arena))
        return false;
    const json_t *table = self->http.json;
    if (self->http.status == 404 &&
        str_starts_with(json_text(json_at(table, "error.message")), STR("Not found: Table")))
        return true;
    if (!api_check(self, true, arena))
        return false;
    int64_t rows = json_count(table, "numRows");
    description->exists = true;
    description->entangled = !str_is(json_text(json_object_get(table, "type")), "TABLE");
    description->source.fields = bigquery_fields(json_object_get(table, "schema"), arena);
    description->source.estimated_rows = rows < 0 ? 0 : rows;
    return true;
}

bool bigquery_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    BigQuery *self = (BigQuery *)connection;
    if (!job_dry_run(self, sql, arena))
        return false;
    *fields = bigquery_fields(json_at(self->http.json, "statistics.query.schema"), arena);
    return fields->count || api_fail_protocol(self, "a query has no columns");
}

bool bigquery_estimate(Connection *connection, Str sql, Arena *arena, Estimate *estimate) {
    BigQuery *self = (BigQuery *)connection;
    if (!job_dry_run(self, sql, arena))
        return false;
    int64_t bytes = json_count(self->http.json, "statistics.query.totalBytesProcessed");
    if (bytes >= 0)
        estimate->words =
            str_of(arena_printf(arena, "reads %" PRId64 " bytes (%.1f GB)", bytes, (double)bytes / 1e9));
    return true;
}

bool bigquery_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    BigQuery *self = (BigQuery *)connection;
    const char *url = tables_url(self, schema, arena);
    *names = (TableNames){0};
    for (const char *page = url; page;) {
        if (!api_get(self, page, arena))
            return false;
        const json_t *tables = json_object_get(self->http.json, "tables");
        for (size_t i = 0; i < json_array_size(tables); i++) {
            const json_t *table = json_array_get(tables, i);
            if (str_ends_with(json_text(json_object_get(table, "type")), STR("VIEW")) == views)
                PUSH(arena, *names,
                     {schema, str_copy(arena, json_text(json_at(table, "tableReference.tableId")))});
        }
        Str token = json_text(json_object_get(self->http.json, "nextPageToken"));
        page = token.length ? arena_printf(arena, "%s?pageToken=%s", url, http_escape(arena, token)) : NULL;
    }
    return url;
}

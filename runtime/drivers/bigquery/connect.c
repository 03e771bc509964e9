// Reads a bigquery:// URL, with the options of Google's SQLAlchemy dialect.
#include "compiler/base/number.h"
#include "runtime/drivers/bigquery/bigquery.h"

#include <stdlib.h>
#include <string.h>

static const char *const known_options[] = {
    "credentials_path", "credentials_info", "credentials_base64",   "access_token",
    "api_endpoint",     "location",         "maximum_bytes_billed", NULL};

static bool read_byte_limit(BigQuery *self) {
    const char *text = url_option(self->base.url, "maximum_bytes_billed");
    int64_t given = self->base.most_bytes_billed;
    if (text && !(number_parse_int(str_of(text), &self->most_bytes_billed) && self->most_bytes_billed > 0))
        return fail(self->base.context, "sqlalchemy.exc.ArgumentError",
                    "the option maximum_bytes_billed must be a count above 0");
    if (given && (!text || given < self->most_bytes_billed))
        self->most_bytes_billed = given;
    return true;
}

static bool read_url(BigQuery *self, Arena *arena) {
    const Url *url = self->base.url;
    const char *endpoint = url_option(url, "api_endpoint");
    const char *location = url_option(url, "location");
    if (*url->user || *url->port || strpbrk(url->database, "/."))
        return fail(self->base.context, "sqlalchemy.exc.ArgumentError",
                    "a BigQuery URL is bigquery://project/dataset, with any colon in the project as %%3A");
    endpoint = endpoint ? endpoint : getenv("BIGQUERY_EMULATOR_HOST");
    self->project = url->host;
    self->dataset = url->database;
    self->location = location ? location : "";
    self->origin = login_check_endpoint(
        self, endpoint && *endpoint ? endpoint : "https://bigquery.googleapis.com", arena);
    return self->origin && read_byte_limit(self);
}

static bool bigquery_open(Connection *connection, bool create) {
    (void)create;
    BigQuery *self = (BigQuery *)connection;
    Context *context = connection->context;
    if (!url_check_options(context, connection->url, known_options) || !read_url(self, &context->arena) ||
        !http_open(&self->http, context) || !login_prepare(self, &context->arena))
        return false;
    if (*self->project)
        return true;
    fail(context, "sqlalchemy.exc.ArgumentError",
         "neither the URL nor the credentials name a BigQuery project");
    return context_hint(context, "write bigquery://project/dataset");
}

static void bigquery_close(Connection *connection) {
    BigQuery *self = (BigQuery *)connection;
    bigquery_recover(connection);
    http_close(&self->http);
    http_close(&self->login.http);
    json_decref(self->scratch);
}

// Any connection may name any project's tables.
static const char *bigquery_place(Arena *arena, const Url *url) {
    (void)arena, (void)url;
    return "BigQuery";
}

const Driver driver_bigquery = {
    .dialect = "bigquery",
    .column_limit = 1000,
    .fixed_decimals = true,
    .percent_parameters = true,
    .in_nothing = "IN UNNEST([])",
    .not_in_nothing = "NOT IN UNNEST([])",
    .connection_size = sizeof(BigQuery),
    .place = bigquery_place,
    .open = bigquery_open,
    .close = bigquery_close,
    .begin = autocommit_begin,
    .end = autocommit_end,
    .recover = bigquery_recover,
    .run = bigquery_run,
    .estimate = bigquery_estimate,
    .describe_table = bigquery_describe_table,
    .describe_query = bigquery_describe_query,
    .list_tables = bigquery_list_tables,
    .load_begin = bigquery_load_begin,
    .load_rows = bigquery_load_rows,
    .load_end = bigquery_load_end,
};

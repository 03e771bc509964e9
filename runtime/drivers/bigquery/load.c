// Sends rows as one load job, which is whole or absent. Its lines of JSON go up a chunk at a time, by
// Google's resumable upload.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "runtime/drivers/bigquery/bigquery.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 16 * 256 * 1024, // all but the last must be a multiple of 256 KiB
    RESUME_INCOMPLETE = 308,
    MOST_STALLS = 5,
};

bool bigquery_load_begin(Connection *connection, const Load *load, Arena *arena) {
    ((BigQuery *)connection)->upload = (Upload){load, .pending = {arena}};
    return true;
}

static bool start_upload(BigQuery *self, Arena *arena) {
    Upload *upload = &self->upload;
    const char *configuration = arena_printf(
        arena,
        "\"load\":{\"sourceFormat\":\"NEWLINE_DELIMITED_JSON\",\"createDisposition\":\"CREATE_NEVER\","
        "\"writeDisposition\":\"WRITE_APPEND\",\"destinationTable\":{\"projectId\":%s,\"datasetId\":%s,"
        "\"tableId\":%s}}",
        json_quoted(arena, str_of(self->project)), json_quoted(arena, str_of(self->dataset)),
        json_quoted(arena, upload->load->table.name));
    const char *url = arena_printf(arena, "%s/upload/bigquery/v2/projects/%s/jobs?uploadType=resumable",
                                   self->origin, http_escape(arena, str_of(self->project)));
    if (!job_name(self, &upload->job) ||
        !api_send(
            self,
            (HttpRequest){"POST", url, .body = job_request(self, &upload->job, str_of(configuration), arena)},
            arena))
        return false;
    if (self->http.status != 200)
        return api_check(self, false, arena) && api_fail_protocol(self, "it did not start an upload");
    // Only the upload's id is taken from the answer, so that the token goes to no other host.
    const char *location = http_header(&self->http, "Location", 0);
    const char *id = location ? strstr(location, "upload_id=") : NULL;
    if (!id)
        return api_fail_protocol(self, "an upload has no id");
    upload->url = arena_printf(upload->pending.arena, "%s&%.*s", url, (int)strcspn(id, "&"), id);
    return true;
}

// Drops what the server says that it has, which may be less than was sent.
static bool drop_stored(BigQuery *self, size_t sent) {
    Upload *upload = &self->upload;
    const char *range = http_header(&self->http, "Range", 0);
    size_t stored = range && strchr(range, '-') ? strtoull(strchr(range, '-') + 1, NULL, 10) + 1 : 0;
    if (stored < upload->stored || stored > upload->stored + sent)
        return api_fail_protocol(self, "it has lost count of an upload");
    size_t taken = stored - upload->stored;
    memmove(upload->pending.bytes, upload->pending.bytes + taken, upload->pending.length - taken);
    upload->pending.length -= taken;
    upload->stored = stored;
    return true;
}

// Sends whole chunks. If `is_last`, sends the rest too, and the last answer is then the job.
static bool send_chunks(BigQuery *self, bool is_last, Arena *arena) {
    Upload *upload = &self->upload;
    for (int stalls = 0; is_last || upload->pending.length > CHUNK_BYTES;) {
        size_t start = upload->stored;
        bool ends = upload->pending.length <= CHUNK_BYTES;
        size_t length = ends ? upload->pending.length : CHUNK_BYTES;
        if (!upload->url && !start_upload(self, arena))
            return false;
        HttpRequest request = {"PUT", upload->url, .body = {upload->pending.bytes, length}};
        PUSH(arena, request.headers, {"Content-Type", "application/octet-stream"});
        PUSH(arena, request.headers,
             {"Content-Range", arena_printf(arena, "bytes %zu-%zu/%s", start, start + length - 1,
                                            ends ? arena_printf(arena, "%zu", start + length) : "*")});
        if (!api_send(self, request, arena))
            return false;
        if (self->http.status != RESUME_INCOMPLETE)
            return (self->http.status == 409 || api_check(self, false, arena)) &&
                   (ends || api_fail_protocol(self, "it ended an upload early"));
        if (!drop_stored(self, length))
            return false;
        stalls = upload->stored == start ? stalls + 1 : 0;
        if (stalls == MOST_STALLS || upload->pending.length == 0)
            return api_fail_protocol(self, "an upload makes no progress");
    }
    return true;
}

// Numbers go as strings, since JSON's have neither 64 bits nor infinities.
static void add_scalar(Text *out, Datum value) {
    if (value.type == TYPE_BOOL) {
        text_add(out, value.boolean ? "true" : "false");
        return;
    }
    if (type_is_held_as_text(value.type) && value.type != TYPE_BYTES) {
        json_add_string(out, value.text);
        return;
    }
    text_add_byte(out, '"');
    if (value.type == TYPE_BYTES)
        base64_add(out, value.text);
    else if (value.type == TYPE_TIMESTAMP)
        calendar_add_timestamp(out, value.integer);
    else if (value.type != TYPE_FLOAT)
        text_printf(out, "%" PRId64, value.integer);
    else if (isinf(value.real))
        text_add(out, value.real < 0 ? "-Infinity" : "Infinity");
    else
        number_add_float(out, value.real);
    text_add_byte(out, '"');
}

// False if the list is missing or has a missing element, neither of which BigQuery can store.
static bool add_list(Text *out, Datum list) {
    bool is_whole = !list.missing;
    text_add_byte(out, '[');
    for (size_t i = 0; is_whole && i < list.list.count; i++) {
        is_whole = !list.list.items[i].missing;
        text_add(out, i ? "," : "");
        if (is_whole)
            add_scalar(out, list.list.items[i]);
    }
    text_add_byte(out, ']');
    return is_whole;
}

static bool add_row(BigQuery *self, Text *line, const Table *batch, size_t row) {
    Upload *upload = &self->upload;
    text_add_byte(line, '{');
    for (size_t i = 0; i < batch->width; i++) {
        Datum value = column_get(line->arena, &batch->columns[i], row);
        if (value.missing && !type_is_list(value.type))
            continue;
        json_add_string(line, upload->load->fields.items[i].name);
        text_add_byte(line, ':');
        if (!type_is_list(value.type))
            add_scalar(line, value);
        else if (!add_list(line, value))
            return refuse(self->base.context,
                          "sending BigQuery a list that is missing, or has a missing element");
        text_add_byte(line, ',');
    }
    text_printf(line, "\"%s\":\"%" PRId64 "\"}\n", sql_numbering_column(self->base.dialect), upload->rows++);
    return true;
}

bool bigquery_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    BigQuery *self = (BigQuery *)connection;
    Text line = {arena};
    for (size_t row = 0; row < batch->length; row++) {
        line.length = 0;
        if (!add_row(self, &line, batch, row))
            return false;
        text_add_str(&self->upload.pending, text_str(&line));
        if (!send_chunks(self, false, arena))
            return false;
    }
    return true;
}

bool bigquery_load_end(Connection *connection, int64_t *loaded) {
    BigQuery *self = (BigQuery *)connection;
    Upload *upload = &self->upload;
    Arena *arena = upload->pending.arena;
    *loaded = 0;
    if (upload->rows == 0)
        return true;
    if (!send_chunks(self, true, arena) || !job_await(self, &upload->job, arena))
        return false;
    const json_t *error = json_at(self->http.json, "status.errorResult");
    *loaded = json_count(self->http.json, "statistics.load.outputRows");
    return !error || api_fail(self, error, &upload->job, false);
}

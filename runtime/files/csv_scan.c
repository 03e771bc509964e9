// Later passes over a CSV file: they parse the columns that a plan reads, and keep them while there is room.
#include "runtime/files/csv.h"

#include <errno.h>

int reader_load(Reader *reader, Arena *arena, const CsvFile *file, const Chunk *chunk, int64_t limit) {
    size_t size = chunk->end - chunk->start;
    if (size + TEXT_PADDING > reader->capacity) {
        reader->capacity = size + size / 2 + TEXT_PADDING;
        reader->buffer = arena_alloc(arena, reader->capacity);
    }
    int error = content_read(file->content, chunk->start, size, reader->buffer);
    if (error)
        return error;
    memset(reader->buffer + size, 0, TEXT_PADDING);
    reader->piece = (Piece){&file->format, reader->buffer, size, chunk->end == file->content->size,
                            .record = chunk->first_record};
    reader->tokens.arena = arena;
    reader->split = tokens_split(&reader->tokens, &reader->piece, file->width, limit);
    return 0;
}

// How many chunks start before a row.
static size_t chunks_before(const CsvFile *file, int64_t row) {
    size_t low = 0;
    for (size_t high = file->chunks.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (file->chunks.items[middle].first_row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t csv_line(CsvFile *file, int64_t row) {
    const Chunk *chunk = &file->chunks.items[chunks_before(file, row + 1) - 1];
    Arena *scratch = arena_open_child(&file->store->context->arena);
    Reader reader = {0};
    if (reader_load(&reader, scratch, file, chunk, row - chunk->first_row + 1) == 0 && reader.tokens.raw)
        reader.piece.start = reader.tokens.bounds[reader.tokens.fields - file->width] + 1;
    arena_close_child(scratch);
    return content_line(file->content, chunk->start + reader.piece.start);
}

typedef struct Scanning {
    Morsels morsels;
    CsvFile *file;
    const Plan *plan;
    Chunk *chunks;
} Scanning;

static Column positions(const Chunk *chunk, Arena *arena) {
    Column column = {TYPE_INT, chunk->rows, .integers = NEW_ARRAY(arena, int64_t, chunk->rows)};
    for (size_t row = 0; row < chunk->rows; row++)
        column.integers[row] = chunk->first_row + (int64_t)row;
    return column;
}

static long long size_of(const Column *column) {
    return (long long)column->length * 8 + (column->type == TYPE_TEXT ? column->offsets[column->length] : 0);
}

// A chunk is worked on by one thread at a time, so what it keeps needs no lock.
static Column parse(CsvFile *file, Chunk *chunk, size_t field, const Tokens *tokens, Arena *arena) {
    Type type = file->source.fields.items[field].type;
    if (file->store->room_to_keep <= (chunk->was_read ? 0 : file->store->room_for_rereads))
        return decoder_read(&file->decoders[field], tokens, type, arena);
    chunk->arena.landing = arena->landing;
    if (!chunk->kept)
        chunk->kept = NEW_ARRAY(&chunk->arena, const Column *, file->source.fields.count);
    Column column = decoder_read(&file->decoders[field], tokens, type, &chunk->arena);
    chunk->kept[field] = arena_copy(&chunk->arena, &column, sizeof column);
    file->store->room_to_keep -= size_of(&column);
    return column;
}

static bool read_chunk(const Morsels *morsels, size_t number, MorselReader reading, Table *rows) {
    const Scanning *scanning = (const Scanning *)morsels;
    CsvFile *file = scanning->file;
    Chunk *chunk = &scanning->chunks[number];
    Reader *reader = reading.state;
    size_t width = scanning->plan->outputs.count;
    *rows = (Table){NEW_ARRAY(reading.arena, Column, width), width, chunk->rows};
    bool loaded = false;
    for (size_t i = 0; i < width; i++) {
        const Expr *output = scanning->plan->outputs.items[i].value;
        if (output->kind == EXPR_POSITION) {
            rows->columns[i] = positions(chunk, reading.arena);
        } else if (chunk->kept && chunk->kept[output->index]) {
            rows->columns[i] = *chunk->kept[output->index];
        } else {
            int error = loaded ? 0 : reader_load(reader, reading.lasting, file, chunk, (int64_t)chunk->rows);
            if (error || reader->tokens.rows != chunk->rows)
                return content_fail(reading.context, file->content, error ? error : ESTALE);
            loaded = true;
            rows->columns[i] = parse(file, chunk, output->index, &reader->tokens, reading.arena);
        }
    }
    chunk->was_read |= loaded;
    return true;
}

bool csv_supply(const Plan *scan, Sink *sink) {
    CsvFile *file = scan->source->file;
    Context *context = file->store->context;
    for (size_t i = 0; i < scan->outputs.count; i++) {
        const Expr *output = scan->outputs.items[i].value;
        unsigned others = CELL_TEXT | CELL_COMMA | CELL_BOOL | CELL_FLOAT;
        if (output->kind == EXPR_FIELD && (file->kinds[output->index] & (CELL_HUGE | others)) == CELL_HUGE) {
            Str name = file->source.fields.items[output->index].name;
            refuse(context, "%s: \"%.*s\" has integers beyond 64 bits", file->content->name, STR_ARGS(name));
            return context_hint(context, "read it as text, with dtype={\"%.*s\": str}", STR_ARGS(name));
        }
    }
    size_t past = chunks_before(file, scan->source->past_row);
    if (past == 0)
        return true;
    size_t first = chunks_before(file, scan->source->first_row + 1) - 1;
    Scanning scanning = {{past - first, sizeof(Reader), read_chunk}, file, scan, file->chunks.items + first};
    return sink->spread(sink, &scanning.morsels);
}

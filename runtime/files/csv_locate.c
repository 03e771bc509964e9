// Finds the cell that is to blame for an error, so that the message can name its line.
#include "runtime/files/csv.h"

// Whether most cells have a digit, so that the column was probably meant to hold numbers.
static bool seems_numeric(const Column *cells) {
    ptrdiff_t balance = 0;
    for (size_t row = 0; row < cells->length; row++) {
        Str text = column_text(cells, row);
        bool has_digit = false;
        for (size_t i = 0; i < text.length; i++)
            has_digit |= text.bytes[i] >= '0' && text.bytes[i] <= '9';
        balance += has_digit ? 1 : text.length ? -1 : 0;
    }
    return balance >= 0;
}

static bool is_sought(const CsvFormat *format, Str cell, const Str *text) {
    int64_t integer = 0;
    double real = 0;
    return text ? str_equal(cell, *text)
                : decode_number(cell, format->decimal, format->thousands, &integer, &real) == CELL_TEXT;
}

// The first such row, or the length if there is none.
static size_t find_cell(const CsvFormat *format, const Column *cells, const Str *text) {
    size_t row = 0;
    while (row < cells->length &&
           (column_is_missing(cells, row) || !is_sought(format, column_text(cells, row), text)))
        row++;
    return row;
}

const char *csv_locate(CsvFile *file, size_t field, const Str *text, Arena *arena) {
    Arena *scratch = arena_open_child(&file->store->context->arena);
    Arena *of_chunk = arena_open_child(scratch);
    Reader reader = {0};
    const char *place = NULL;
    for (size_t i = 0; !place && i < file->chunks.count; i++) {
        const Chunk *chunk = &file->chunks.items[i];
        arena_rewind(of_chunk);
        if (reader_load(&reader, scratch, file, chunk, (int64_t)chunk->rows) != 0)
            break;
        Column cells = decoder_read(&file->decoders[field], &reader.tokens, TYPE_TEXT, of_chunk);
        if (!text && i == 0 && !seems_numeric(&cells))
            break;
        size_t row = find_cell(&file->format, &cells, text);
        if (row < cells.length)
            place = arena_printf(arena, "%s, line %lld has \"%.*s\" under \"%.*s\"", file->content->name,
                                 (long long)csv_line(file, chunk->first_row + (int64_t)row),
                                 STR_ARGS(column_text(&cells, row)),
                                 STR_ARGS(file->source.fields.items[field].name));
    }
    arena_close_child(scratch);
    return place;
}

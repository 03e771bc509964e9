// Recognises another separator, or a title above the header, in a file that would otherwise be misread.
#include "runtime/files/csv.h"

enum {
    SAMPLED_ROWS = 200,
    TITLE_ROWS = 10 // at most
};

typedef struct Row {
    int64_t record;
    size_t width;
    size_t filled; // fields that are not empty
    size_t numbers;
} Row;

typedef VECTOR(Row) Rows;

static Rows sample_rows(Piece sample, char separator, Arena *arena) {
    CsvFormat format = *sample.format;
    format.separator = separator;
    sample.format = &format;
    Tokens tokens = {arena};
    Rows rows = {0};
    while (rows.count < SAMPLED_ROWS && tokens_read_record(&tokens, &sample) == RECORD_READ) {
        Row row = {sample.record - 1, tokens.fields};
        for (size_t i = 0; i < tokens.fields; i++) {
            Str cell = tokens_cell(&tokens, i);
            int64_t integer = 0;
            double real = 0;
            row.filled += cell.length > 0;
            row.numbers += decode_number(cell, '.', ',', &integer, &real) != CELL_TEXT;
        }
        PUSH(arena, rows, row);
    }
    return rows;
}

// Whether nearly all rows below `header` have its width.
static bool is_table(Rows rows, size_t header) {
    size_t alike = 0;
    for (size_t i = header; i < rows.count; i++)
        alike += rows.items[i].width == rows.items[header].width;
    return rows.items[header].width > 1 && 5 * alike >= 4 * (rows.count - header);
}

// A row is the header under a title if:
// (1) it heads a table that has data, and is nothing but names, of which only the first may be empty;
// (2) each row above is far sparser: it has one cell, or at most half as many;
// (3) there is another sign: a gap above it, numbers below it, or three columns.
static bool is_under_title(Rows rows, size_t header) {
    Row names = rows.items[header];
    if (header + 1 == rows.count || !is_table(rows, header) || names.numbers || names.filled < 2 ||
        names.filled + 1 < names.width)
        return false; // (1)
    for (size_t i = 0; i < header; i++) {
        Row above = rows.items[i];
        if (above.filled > 1 && (2 * above.filled > names.width || above.width > names.width))
            return false; // (2)
    }
    Row last = rows.items[header - 1];
    bool has_gap = last.filled == 0 || last.record + 1 < names.record;
    bool has_numbers = rows.items[header + 1].numbers > 0;
    // A first row as wide as the table is a header with unnamed columns, unless the signs agree.
    if (rows.items[0].width == names.width)
        return has_gap || (has_numbers && last.filled == 1 && names.width > 2 && names.filled == names.width);
    return has_gap || has_numbers || names.width > 2; // (3)
}

// The position of the header among the rows, or -1 if they make no table.
static ptrdiff_t find_header(Rows rows) {
    for (size_t header = 1; header <= TITLE_ROWS && header < rows.count; header++) {
        if (is_under_title(rows, header))
            return (ptrdiff_t)header;
    }
    return rows.count && is_table(rows, 0) ? 0 : -1;
}

void csv_guess_layout(CsvFile *file, Piece sample, Arena *arena) {
    static const struct {
        char separator;
        const char *option;
    } choices[] = {{',', ""}, {';', "sep=\";\""}, {'\t', "sep=\"\\t\""}, {'|', "sep=\"|\""}};
    size_t comma_width = 0;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        Rows rows = sample_rows(sample, choices[i].separator, arena);
        ptrdiff_t header = find_header(rows);
        if (i == 0 && rows.count)
            comma_width = rows.items[0].width;
        if (header < 0 || (i > 0 && rows.items[header].width <= comma_width))
            continue;
        file->format.separator = choices[i].separator;
        file->format.skip_first = header ? rows.items[header].record : 0;
        const char *skipping =
            header ? arena_printf(arena, "skiprows=%lld", (long long)file->format.skip_first) : "";
        const char *joint = i && header ? " and " : "";
        if (i || header)
            store_log(file->store, LOG_NOTICE, "%s %s%s%s, so it is read with %s%s%s", file->content->name,
                      i ? "is not separated by commas" : "", joint,
                      header ? "has a title above its header" : "", choices[i].option, joint, skipping);
        return;
    }
}

// What the compiler asks of the runtime's file readers and writers.
//
// A call that fails records the cause in the run's context, and returns false or NULL.
#pragma once

#include "compiler/ir/ir.h"

typedef VECTOR(Str) Strs;

// Where text comes from, and how it is packed.
typedef struct FileInput {
    const char *name; // for messages
    const char *path; // NULL if `content` holds the bytes
    Str content;
    bool gzip;
    const char *encoding; // NULL for UTF-8
    const char *errors;   // as `encoding_decode` takes it
} FileInput;

typedef enum BadLines {
    BAD_LINES_FAIL,
    BAD_LINES_WARN,
    BAD_LINES_SKIP,
    BAD_LINES_CUT, // fields past the last column are dropped
} BadLines;

// How text divides into records and fields. A character that is 0 is not in use.
typedef struct CsvFormat {
    char separator; // 0 for any run of blanks
    char quote;
    char escape;
    char comment;
    char decimal;
    char thousands;
    bool double_quote;
    bool skip_initial_space;
    bool skip_blank_lines;
    bool only_feeds;         // a carriage return is ordinary text
    bool may_guess;          // the script gave no layout, so another separator or a title may be found
    int64_t skip_first;      // how many records to pass over
    VECTOR(int64_t) skipped; // and the numbers of others, from 0, ascending
    size_t header_rows;
    int64_t row_limit;
    BadLines bad_lines;
    Strs true_words;
    Strs false_words;
} CsvFormat;

// What comes before the data.
typedef struct CsvHead {
    VECTOR(Strs) rows;  // fewer than `header_rows` if the file ends first
    size_t first_width; // how many fields the first row of data has; 0 if there is none
} CsvHead;

// An empty column is of floats, and so is one of integers with gaps unless it is CSV_EXACT.
typedef enum CsvReading {
    CSV_INFERRED,
    CSV_EXACT,
    CSV_FLOAT,
    CSV_TEXT,
} CsvReading;

typedef struct CsvColumn {
    Str name;
    size_t position; // among a record's fields
    CsvReading reading;
    Strs missing_words;
} CsvColumn;

typedef VECTOR(CsvColumn) CsvColumns;

typedef struct ParquetRead {
    Strs paths;
    Str pandas_metadata; // set by the call: JSON, or empty if pandas did not write the first file
} ParquetRead;

typedef struct ParquetWrite {
    const char *path; // of a file that may be overwritten
    Query query;
    Fields fields; // a `native_type` is DuckDB's, and is used as it stands
    Str compression;
    Str pandas_metadata;
} ParquetWrite;

// Takes a query's rows in order, a batch at a time. `accept` may not ask anything of the backend.
typedef struct Export {
    Query query;
    bool provisional; // what it took is thrown away on failure
    bool (*accept)(struct Export *export, const Table *batch);
    const Field *fields; // name the columns in messages
} Export;

typedef enum FileChange {
    FILE_UNLINKED,  // removed, renamed or replaced by a rename
    FILE_REWRITTEN, // in place
} FileChange;

typedef struct Files Files;
struct Files {
    struct Backend *backend;

    // The whole of the input, as UTF-8 without a byte order mark.
    bool (*read_text)(Files *files, const FileInput *input, Arena *arena, Str *text);

    // Both arguments are copied. `head` lasts as long as the run.
    CsvFile *(*open_csv)(Files *files, const FileInput *input, const CsvFormat *format, CsvHead *head);
    // Reads every record, of up to `width` fields, to find the types. The source has a field for each column.
    const Source *(*type_csv)(CsvFile *file, size_t width, CsvColumns columns);
    // The line of the file, from 1, on which a row starts.
    int64_t (*csv_line)(CsvFile *file, int64_t row);
    // Says where a field of text first holds `text`: `in.csv, line 3 has "n/a" under "price"`. If that is
    // NULL, it looks for what keeps a column of numerals from being numbers. NULL if there is no such cell.
    const char *(*locate_csv)(CsvFile *file, size_t field, const Str *text, Arena *arena);

    // The source's last two fields are its key: the number of a row's file, and its number in that file.
    const Source *(*open_parquet)(Files *files, ParquetRead *read);
    bool (*write_parquet)(Files *files, const ParquetWrite *write);

    bool (*export_rows)(Files *files, Export *export);

    // To be called before the script changes a file or a folder, so that frames keep their values.
    bool (*will_change)(Files *files, const char *path, FileChange change);
};

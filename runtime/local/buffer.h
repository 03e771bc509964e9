// Rows that are kept for later, in pages: in memory as far as there is room, and then in the spill file.
#pragma once

#include "runtime/local/cells.h"
#include "runtime/local/local.h"
#include "runtime/local/spill.h"

enum {
    PAGE_SIZE_WANTED = 128 * 1024, // bytes; a page also ends once it has BATCH_ROWS
    BUFFER_PARTS = 16,
};

typedef struct Buffer {
    Morsels pages; // how to read it, once it is finished
    Context *context;
    Spill *spill;
    Arena *arena;
    VECTOR(struct Page) list;
    Arena *open_arena;
    Table open; // the page that is being filled
    size_t room;
    size_t rows;
    size_t size; // of all pages
} Buffer;

// It may hold `room` bytes in a child of `arena`.
Buffer *buffer_new(Context *context, Arena *arena, Spill *spill, size_t room);
// Copies those `rows` of `batch`, or the first `count` if that is NULL.
bool buffer_add(Buffer *buffer, const Table *batch, const size_t *rows, size_t count);
bool buffer_finish(Buffer *buffer);
// Empties `arena`, and reads a page that lasts as long as both it and the buffer. Polls for cancelling.
bool buffer_read(const Buffer *buffer, size_t page, Context *context, Arena *arena, Table *rows);
// Divides the rows by their `keys` among new, finished buffers on disk, and drops the old one. See
// `keys_select` for `salt`.
bool buffer_split(Buffer *buffer, Places keys, size_t salt, Context *context, Arena *arena,
                  Buffer *parts[BUFFER_PARTS]);
// Frees its memory and disk space. Its counts stay.
void buffer_drop(Buffer *buffer);

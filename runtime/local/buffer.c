// A page is one run of bytes, the same in memory and on disk, and its columns are read in place.
#include "runtime/local/buffer.h"

#include "runtime/local/keys.h"

typedef struct Page {
    char *bytes; // NULL if it is on disk
    uint64_t offset;
    size_t size;
    size_t width;
    size_t length;
} Page;

// Comes before a column's validity, cells and text, or its elements.
typedef struct Header {
    uint32_t type;
    uint32_t has_validity;
    size_t length;
} Header;

// Goes through a page in one of three ways: to measure it if there are no `bytes`, to write it or to read it.
typedef struct Passage {
    char *bytes;
    size_t at;
    Arena *arena; // only if reading
} Passage;

// Returns where the part is from now on.
static void *pass(Passage *passage, void *part, size_t size) {
    size_t at = passage->at;
    passage->at += (size + sizeof(int64_t) - 1) & ~(sizeof(int64_t) - 1);
    if (passage->arena)
        return passage->bytes + at;
    if (passage->bytes && size)
        memcpy(passage->bytes + at, part, size);
    return part;
}

// A column that is written was built by appending, so its offsets start at 0.
static void pass_column(Passage *passage, Column *column) {
    Header header = {column->type, column->validity != NULL, column->length};
    header = *(Header *)pass(passage, &header, sizeof header);
    column->type = header.type;
    column->length = header.length;
    size_t length = header.length;
    if (length == 0)
        return;
    Layout layout = layout_of(column->type);
    bool has_offsets = layout == LAYOUT_TEXT || layout == LAYOUT_LIST;
    if (header.has_validity)
        column->validity = pass(passage, column->validity, (length + 7) / 8);
    column->booleans = pass(passage, column->booleans,
                            layout == LAYOUT_BOOLEAN ? length : (length + has_offsets) * sizeof(int64_t));
    if (layout == LAYOUT_TEXT)
        column->bytes = pass(passage, column->bytes, (size_t)column->offsets[length]);
    if (layout == LAYOUT_LIST) {
        column->elements = passage->arena ? NEW(passage->arena, Column) : column->elements;
        pass_column(passage, column->elements);
    }
}

static size_t pass_table(Passage passage, const Table *table) {
    for (size_t i = 0; i < table->width; i++)
        pass_column(&passage, &table->columns[i]);
    return passage.at;
}

static bool read_page(const Morsels *pages, size_t number, MorselReader reading, Table *rows) {
    const Buffer *buffer = (const Buffer *)pages;
    Page page = buffer->list.items[number];
    if (!page.bytes) {
        page.bytes = arena_alloc(reading.arena, page.size);
        if (!spill_read(buffer->spill, reading.context, page.offset, page.size, page.bytes))
            return false;
    }
    *rows = batch_new(reading.arena, page.width, page.length);
    pass_table((Passage){page.bytes, 0, reading.arena}, rows);
    return true;
}

bool buffer_read(const Buffer *buffer, size_t page, Context *context, Arena *arena, Table *rows) {
    arena_rewind(arena);
    return context_may_continue(context) &&
           read_page(&buffer->pages, page, (MorselReader){context, .arena = arena}, rows);
}

Buffer *buffer_new(Context *context, Arena *arena, Spill *spill, size_t room) {
    Buffer *buffer = NEW(arena, Buffer);
    *buffer = (Buffer){{.read = read_page}, context, spill, arena_open_child(arena), .room = room};
    buffer->open_arena = arena_open_child(buffer->arena);
    return buffer;
}

static bool end_page(Buffer *buffer) {
    Page page = {.size = pass_table((Passage){0}, &buffer->open), buffer->open.width, buffer->open.length};
    buffer->size += page.size;
    bool fits = buffer->size <= buffer->room;
    char *bytes = arena_alloc(fits ? buffer->arena : buffer->open_arena, page.size);
    pass_table((Passage){bytes}, &buffer->open);
    if (fits)
        page.bytes = bytes;
    else if (!spill_write(buffer->spill, buffer->context, (Str){bytes, page.size}, &page.offset))
        return false;
    PUSH(buffer->arena, buffer->list, page);
    buffer->pages.count++;
    buffer->open = (Table){0};
    arena_free(buffer->open_arena);
    return true;
}

bool buffer_add(Buffer *buffer, const Table *batch, const size_t *rows, size_t count) {
    if (count == 0)
        return true;
    batch_append(buffer->open_arena, &buffer->open, batch, rows, count);
    buffer->rows += count;
    return (buffer->open.length < BATCH_ROWS && batch_size(&buffer->open) < PAGE_SIZE_WANTED) ||
           end_page(buffer);
}

bool buffer_finish(Buffer *buffer) {
    return buffer->open.length == 0 || end_page(buffer);
}

static bool deal_page(Arena *scratch, const Table *page, Places keys, size_t salt, Buffer **parts) {
    Table cells = batch_pick(scratch, page, keys);
    Keys packed = keys_pack(scratch, &cells);
    size_t *rows = NEW_ARRAY(scratch, size_t, page->length);
    for (size_t i = 0; i < BUFFER_PARTS; i++) {
        if (!buffer_add(parts[i], page, rows, keys_select(&packed, salt, i, BUFFER_PARTS, rows)))
            return false;
    }
    return true;
}

bool buffer_split(Buffer *buffer, Places keys, size_t salt, Context *context, Arena *arena,
                  Buffer *parts[BUFFER_PARTS]) {
    for (size_t i = 0; i < BUFFER_PARTS; i++)
        parts[i] = buffer_new(context, arena, buffer->spill, 0);
    Arena *scratch = arena_open_child(arena);
    bool ok = true;
    Table page;
    for (size_t i = 0; ok && i < buffer->pages.count; i++)
        ok = buffer_read(buffer, i, context, scratch, &page) && deal_page(scratch, &page, keys, salt, parts);
    for (size_t i = 0; ok && i < BUFFER_PARTS; i++)
        ok = buffer_finish(parts[i]);
    arena_close_child(scratch);
    buffer_drop(buffer);
    return ok;
}

void buffer_drop(Buffer *buffer) {
    for (size_t i = 0; i < buffer->list.count; i++) {
        const Page *page = &buffer->list.items[i];
        if (!page->bytes)
            spill_discard(buffer->spill, page->offset, page->size);
    }
    buffer->list.count = 0;
    arena_close_child(buffer->arena);
}

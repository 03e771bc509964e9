// A temporary file for what does not fit in memory. It has no name, so it goes however the process ends.
#pragma once

#include "compiler/base/context.h"

#include <pthread.h>

// Any thread may read and write. The file is made when it is first written.
typedef struct Spill {
    pthread_mutex_t lock; // guards the rest
    int descriptor;
    uint64_t size;
} Spill;

#define SPILL_INIT ((Spill){PTHREAD_MUTEX_INITIALIZER, -1})

// Takes a Spill.
void spill_close(void *spill);
// Appends `bytes`, and says where. These two raise OSError.
bool spill_write(Spill *spill, Context *context, Str bytes, uint64_t *offset);
bool spill_read(const Spill *spill, Context *context, uint64_t offset, size_t size, char *bytes);
// Gives the disk space back, where the file system can.
void spill_discard(const Spill *spill, uint64_t offset, size_t size);

// Opens a nameless file in TMPDIR. Returns -1 and sets `errno` on failure.
int temporary_file_open(void);
// Raises OSError for `errno`.
bool temporary_file_fail(Context *context);

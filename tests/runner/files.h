// Files, lines and words. The runner cannot go on without its files, so a failure here ends it.
#pragma once

#include "compiler/base/text.h"

_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);

// The contents end in NUL. A file that does not exist is empty.
Str file_read(Arena *arena, const char *path);
void file_write(const char *path, Str contents);
void folder_make(const char *path);
void folder_remove(const char *path);

// Removes from `*rest` all up to and including the first `separator`, and returns what came before it.
Str take_until(Str *rest, char separator);
// Removes the next word from `*rest`. Empty when there is none.
Str take_word(Str *rest);

// Files, lines and words.
#include "tests/runner/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EXIT_BROKEN = 2,
    OPEN_FOLDERS = 16
};

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("case_runner: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BROKEN);
}

Str file_read(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOENT)
        return STR("");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        die("cannot read %s: %s", path, strerror(errno));
    size_t length = (size_t)status.st_size;
    char *bytes = arena_alloc(arena, length + 1);
    if (fread(bytes, 1, length, file) != length || fclose(file) != 0)
        die("cannot read all of %s", path);
    return (Str){bytes, length};
}

void file_write(const char *path, Str contents) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(contents.bytes, 1, contents.length, file) != contents.length || fclose(file) != 0)
        die("cannot write %s: %s", path, strerror(errno));
}

void folder_make(const char *path) {
    if (mkdir(path, S_IRWXU) != 0)
        die("cannot make %s: %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status;
    (void)kind;
    (void)position;
    return remove(path);
}

void folder_remove(const char *path) {
    if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        die("cannot remove %s: %s", path, strerror(errno));
}

Str take_until(Str *rest, char separator) {
    const char *found = memchr(rest->bytes, separator, rest->length);
    Str taken = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->length};
    *rest = str_slice(*rest, found ? taken.length + 1 : taken.length, rest->length);
    return taken;
}

Str take_word(Str *rest) {
    Str word = STR("");
    while (word.length == 0 && rest->length > 0)
        word = take_until(rest, ' ');
    return word;
}

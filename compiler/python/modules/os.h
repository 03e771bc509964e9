// What os, os.path, pathlib, glob and shutil share.
#pragma once

#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

// The path that a row works on: a Path method's receiver, or else the argument named "path".
const char *os_subject(Vm *vm, const Call *call);
// The script's working directory; NULL on failure.
const char *os_directory(Vm *vm);
// As the functions of os.path. Each passes NULL through, and the last three give it on failure.
const char *path_join(Vm *vm, const char *head, const char *tail);
const char *path_absolute(Vm *vm, const char *path);
const char *path_real(Vm *vm, const char *path);
const char *path_expand_user(Vm *vm, const char *path);
// Drops empty and "." parts, and with `collapse` each ".." along with the part before it.
const char *path_normalize(Vm *vm, const char *path, bool collapse);
// The `S_IFMT` bits, or 0 if there is no such file.
unsigned path_type(Vm *vm, const char *path, bool follow_links);
// The names in a directory, sorted. False with `errno` set, and nothing raised.
bool path_list(Vm *vm, const char *path, Values *names);
// Appends to the list the paths that match. `hidden` lets wildcards match a leading dot.
bool path_glob(Vm *vm, Value *list, const char *root, const char *pattern, bool recursive, bool hidden);

// Rows' functions. The variant of `os_test` is a file type or 0, and that of `os_remove` is true for a
// directory.
Value *os_test(Vm *vm, const Call *call);
Value *os_make_directory(Vm *vm, const Call *call);
Value *os_remove(Vm *vm, const Call *call);
Value *os_rename(Vm *vm, const Call *call);
Value *os_stat(Vm *vm, const Call *call);

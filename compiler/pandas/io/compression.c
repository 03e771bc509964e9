#include "compiler/pandas/io/compression.h"

#include "compiler/python/protocol.h"

#include <string.h>

// In pandas' order: the first that matches counts.
static const struct {
    const char *ending;
    const char *method;
} endings[] = {
    {".tar", "tar"}, {".tar.gz", "tar"}, {".tar.bz2", "tar"}, {".tar.xz", "tar"}, {".gz", "gzip"},
    {".bz2", "bz2"}, {".zip", "zip"},    {".xz", "xz"},       {".zst", "zstd"},
};

static Str method_of_path(const char *path) {
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t size = strlen(endings[i].ending);
        if (length >= size && strcasecmp(path + length - size, endings[i].ending) == 0)
            return str_of(endings[i].method);
    }
    return STR("");
}

bool compression_choose(Vm *vm, Value *compression, const char *path, FileUse use, bool *gzip) {
    if (compression && py_is_dict(compression))
        compression = dict_get_str(vm, compression, STR("method"));
    Str method = STR("");
    if (compression && !py_is_none(compression) && !py_to_text(vm, compression, &method))
        return false;
    if (str_is(method, "infer"))
        method = method_of_path(path);
    *gzip = str_is(method, "gzip");
    if (*gzip || method.length == 0)
        return true;
    bool reads = use == FOR_READING;
    refuse(vm->context, "%s with %.*s compression", reads ? "reading a file" : "writing", STR_ARGS(method));
    return context_hint(vm->context, reads ? "unpack it first; gzip is supported"
                                           : "gzip is supported, for paths that end in .gz");
}

// The os.path module: paths as text.
#include "compiler/python/modules/os.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_join(Vm *vm, const char *head, const char *tail) {
    if (!head || !tail)
        return NULL;
    if (!*head || *tail == '/')
        return tail;
    return arena_printf(vm->heap, "%s%s%s", head, head[strlen(head) - 1] == '/' ? "" : "/", tail);
}

const char *path_normalize(Vm *vm, const char *path, bool collapse) {
    if (!path)
        return NULL;
    size_t slashes = strspn(path, "/");
    Text out = {vm->heap};
    text_repeat(&out, '/', slashes == 2 ? 2 : slashes > 0);
    size_t root = out.length;
    size_t depth = 0; // the parts that a ".." can cancel
    for (const char *at = path; *(at += strspn(at, "/")); at += strcspn(at, "/")) {
        Str part = {at, strcspn(at, "/")};
        bool up = collapse && str_is(part, "..");
        if (up && depth > 0) {
            const char *slash = memrchr(out.bytes + root, '/', out.length - root);
            out.length = slash ? (size_t)(slash - out.bytes) : root;
            depth--;
        } else if (!str_is(part, ".") && !(up && root)) {
            text_printf(&out, "%s%.*s", out.length > root ? "/" : "", STR_ARGS(part));
            depth += !up;
        }
    }
    return out.length ? text_str(&out).bytes : ".";
}

const char *path_absolute(Vm *vm, const char *path) {
    return path ? path_normalize(vm, path_join(vm, os_directory(vm), path), true) : NULL;
}

// Resolves the longest prefix that exists.
const char *path_real(Vm *vm, const char *path) {
    const char *whole = path ? path_join(vm, os_directory(vm), path) : NULL;
    char real[PATH_MAX];
    for (size_t end = whole ? strlen(whole) : 0; end > 0; end--) {
        if ((!whole[end] || whole[end] == '/') && realpath(str_copy(vm->heap, (Str){whole, end}).bytes, real))
            return path_normalize(vm, path_join(vm, real, whole + end + strspn(whole + end, "/")), true);
    }
    return path_normalize(vm, whole, true);
}

const char *path_expand_user(Vm *vm, const char *path) {
    if (!path || *path != '~')
        return path;
    const char *home = os_getenv(vm, "HOME");
    if (home && (!path[1] || path[1] == '/'))
        return path[1] ? path_join(vm, home, path + 2) : home;
    refuse(vm->context, "a home directory other than $HOME cannot be looked up");
    return NULL;
}

static const char *normalize_fully(Vm *vm, const char *path) {
    return path_normalize(vm, path, true);
}

static Value *transform(Vm *vm, const Call *call) {
    static const char *(*const transforms[])(Vm *, const char *) = {path_absolute, path_real,
                                                                    path_expand_user, normalize_fully};
    const char *path = transforms[call->method->variant](vm, os_subject(vm, call));
    return path ? py_cstr(vm, path) : NULL;
}

static Value *join(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    for (size_t i = 0; i < call->rest.count; i++)
        path = path_join(vm, path, py_path(vm, call->rest.items[i]));
    return path ? py_cstr(vm, path) : NULL;
}

enum {
    HEAD,
    TAIL,
    BOTH,
    EXTENSION
};

static Value *split(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    if (!path)
        return NULL;
    const char *slash = strrchr(path, '/');
    const char *tail = slash ? slash + 1 : path;
    size_t head = (size_t)(tail - path);
    if (call->method->variant == EXTENSION) {
        const char *dot = strrchr(tail + strspn(tail, "."), '.');
        tail = dot ? dot : strchr(tail, '\0');
        head = (size_t)(tail - path);
    } else if (head > strspn(path, "/")) {
        while (path[head - 1] == '/')
            head--;
    }
    Values parts = VALUES(py_str(vm, (Str){path, head}), py_cstr(vm, tail));
    return call->method->variant >= BOTH ? py_tuple(vm, parts) : parts.items[call->method->variant];
}

static Value *is_absolute(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    return path ? py_bool(vm, *path == '/') : NULL;
}

static Value *relative(Vm *vm, const Call *call) {
    const char *path = path_join(vm, path_absolute(vm, os_subject(vm, call)), "");
    const char *start =
        path_join(vm, path_absolute(vm, py_path(vm, arg_or(call, "start", py_cstr(vm, ".")))), "");
    if (!path || !start)
        return NULL;
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == start[i]; i++)
        shared = path[i] == '/' ? i + 1 : shared;
    Text out = {vm->heap};
    for (const char *at = start + shared; *at; at++)
        text_add(&out, *at == '/' ? "../" : "");
    text_add(&out, path + shared);
    return py_cstr(vm, normalize_fully(vm, text_str(&out).bytes));
}

static const Method members[] = {
    {"join", "path, /, *paths", join},
    {"dirname", "path", split, .variant = HEAD},
    {"basename", "path", split, .variant = TAIL},
    {"split", "path", split, .variant = BOTH},
    {"splitext", "path", split, .variant = EXTENSION},
    {"abspath", "path", transform, .variant = 0},
    {"realpath", "path", transform, METHOD_EFFECT, 1},
    {"expanduser", "path", transform, .variant = 2},
    {"normpath", "path", transform, .variant = 3},
    {"relpath", "path, start = None", relative},
    {"isabs", "path", is_absolute},
    {"exists", "path", os_test, METHOD_EFFECT},
    {"isfile", "path", os_test, METHOD_EFFECT, S_IFREG},
    {"isdir", "path", os_test, METHOD_EFFECT, S_IFDIR},
    {"islink", "path", os_test, METHOD_EFFECT, S_IFLNK},
    {"getsize", "path", os_stat, METHOD_EFFECT, 's'},
    {"getmtime", "path", os_stat, METHOD_EFFECT, 'm'},
    {"getctime", "path", os_stat, METHOD_EFFECT, 'c'},
    {0},
};

const Module os_path_module = {"os.path", TABLES(members)};

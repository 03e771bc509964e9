// The pathlib module. A Path has the layout of a str, and holds its normal spelling.
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/os.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

Value *py_new_path(Vm *vm, const char *path) {
    if (!path)
        return NULL;
    String *result = NEW_VALUE(vm, String, &path_class);
    result->text = str_of(path_normalize(vm, path, false));
    return &result->base;
}

static const char *spelling(const Value *path) {
    return text_of(path).bytes;
}

static const char *name_of(const Value *path) {
    return str_is(text_of(path), ".") ? "" : basename(spelling(path));
}

static const char *suffix_of(const Value *path) {
    const char *name = name_of(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name && dot[1] ? dot : strchr(name, '\0');
}

static Value *parent_of(Vm *vm, const Value *path) {
    return py_new_path(
        vm, str_copy(vm->heap, (Str){spelling(path), text_of(path).length - strlen(name_of(path))}).bytes);
}

typedef enum Part {
    NAME,
    STEM,
    SUFFIX,
    WHOLE,
} Part;

static Str part_of(const Value *path, Part part) {
    if (part == STEM)
        return (Str){name_of(path), strlen(name_of(path)) - strlen(suffix_of(path))};
    return str_of(part == NAME ? name_of(path) : part == SUFFIX ? suffix_of(path) : spelling(path));
}

static Value *get_part(Vm *vm, const Call *call) {
    return py_str(vm, part_of(call->self, call->method->variant));
}

static Value *with_part(Vm *vm, const Call *call) {
    Part part = call->method->variant;
    const char *given = arg_str(call, call->method->name + strlen("with_")).bytes;
    if (!*name_of(call->self) || strchr(given, '/') ||
        (part == SUFFIX ? *given && (*given != '.' || !given[1]) : !*given))
        return py_raise(vm, "ValueError", "Invalid %s '%s'", call->method->name + strlen("with_"), given);
    Str stem = part == SUFFIX ? part_of(call->self, STEM) : STR("");
    const char *name =
        arena_printf(vm->heap, "%.*s%s%s", STR_ARGS(stem), given, part == STEM ? suffix_of(call->self) : "");
    return py_new_path(vm, path_join(vm, spelling(parent_of(vm, call->self)), name));
}

static Value *parent(Vm *vm, const Call *call) {
    return parent_of(vm, call->self);
}

static Value *parents(Vm *vm, const Call *call) {
    Values found = {0};
    for (Value *path = call->self; *name_of(path);) {
        path = parent_of(vm, path);
        PUSH(vm->heap, found, path);
    }
    return py_tuple(vm, found);
}

static Value *parts(Vm *vm, const Call *call) {
    Values found = {0};
    const char *at = str_is(text_of(call->self), ".") ? "" : spelling(call->self);
    if (*at == '/')
        PUSH(vm->heap, found, py_str(vm, (Str){at, strspn(at, "/")}));
    for (; *(at += strspn(at, "/")); at += strcspn(at, "/"))
        PUSH(vm->heap, found, py_str(vm, (Str){at, strcspn(at, "/")}));
    return py_tuple(vm, found);
}

static Value *suffixes(Vm *vm, const Call *call) {
    Value *found = py_list(vm, NO_VALUES);
    const char *name = *suffix_of(call->self) ? name_of(call->self) : "";
    for (const char *dot = strchr(name + strspn(name, "."), '.'); dot; dot = strchr(dot + 1, '.'))
        list_append(vm, found, py_str(vm, (Str){dot, strcspn(dot + 1, ".") + 1}));
    return found;
}

// The variant is true for `joinpath`.
static Value *join(Vm *vm, const Call *call) {
    const char *path = call->method->variant ? spelling(call->self) : "";
    for (size_t i = 0; i < call->rest.count; i++)
        path = path_join(vm, path, py_path(vm, call->rest.items[i]));
    return py_new_path(vm, path);
}

static Value *absolute(Vm *vm, const Call *call) {
    return py_new_path(vm, path_join(vm, os_directory(vm), call->self ? spelling(call->self) : ""));
}

static Value *resolve(Vm *vm, const Call *call) {
    return py_new_path(vm, path_real(vm, spelling(call->self)));
}

static Value *expand_user(Vm *vm, const Call *call) {
    return py_new_path(vm, path_expand_user(vm, call->self ? spelling(call->self) : "~"));
}

static Value *is_absolute(Vm *vm, const Call *call) {
    return py_bool(vm, *spelling(call->self) == '/');
}

static Value *relative_to(Vm *vm, const Call *call) {
    const char *other = path_normalize(vm, py_path(vm, arg_or_none(call, "other")), false);
    if (!other)
        return NULL;
    const char *path = path_join(vm, spelling(call->self), "");
    const char *prefix = strcmp(other, ".") == 0 && *path != '/' ? "" : path_join(vm, other, "");
    if (!str_starts_with(str_of(path), str_of(prefix)))
        return py_raise(vm, "ValueError", "'%s' is not in the subpath of '%s'", spelling(call->self), other);
    return py_new_path(vm, path + strlen(prefix));
}

// The variant is true for `rglob`. Without a pattern, this is `iterdir`.
static Value *glob(Vm *vm, const Call *call) {
    const char *pattern = arg(call, "pattern") ? arg_str(call, "pattern").bytes : "*";
    const char *root = path_join(vm, spelling(call->self), "");
    Value *found = py_list(vm, NO_VALUES);
    if (!arg(call, "pattern") && !path_type(vm, root, true))
        return exception_raise_os(vm, errno, spelling(call->self));
    if (!path_glob(vm, found, root, path_join(vm, call->method->variant ? "**" : "", pattern), true, true))
        return NULL;
    Values paths = items_of(found);
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = py_new_path(vm, spelling(paths.items[i]));
    return py_iterator_of(vm, paths);
}

static Value *open_as(Vm *vm, const Call *call, const char *mode) {
    return file_open(vm, spelling(call->self),
                     (OpenOptions){mode, arg(call, "encoding"), arg(call, "errors"), arg(call, "newline")});
}

static Value *open_path(Vm *vm, const Call *call) {
    return open_as(vm, call, arg_str(call, "mode").bytes);
}

// The variant is true for bytes.
static Value *read_or_write(Vm *vm, const Call *call) {
    bool binary = call->method->variant;
    Value *data = arg_exists(call, "data") ? arg_or_none(call, "data") : NULL;
    if (data && !value_is(data, binary ? &bytes_class : &str_class))
        return py_raise(vm, "TypeError", "data must be %s, not %s", binary ? "bytes" : "str",
                        py_type_name(data));
    Value *file = open_as(vm, call, data ? (binary ? "wb" : "w") : binary ? "rb" : "r");
    Value *result =
        file ? py_call_method(vm, file, data ? "write" : "read", data ? VALUES(data) : NO_VALUES) : NULL;
    return result && py_call_method(vm, file, "close", NO_VALUES) ? result : NULL;
}

static Value *touch(Vm *vm, const Call *call) {
    Value *file = open_as(vm, call, arg_bool(call, "exist_ok") ? "a" : "x");
    return file ? py_call_method(vm, file, "close", NO_VALUES) : NULL;
}

static bool show_plain(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add_str(out, text_of(self));
    return true;
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add(out, "PosixPath(");
    str_add_quoted(out, text_of(self));
    text_add_byte(out, ')');
    return true;
}

static Value *binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op == PY_DIVIDE && py_is_path(vm, left) && py_is_path(vm, right))
        return py_new_path(vm, path_join(vm, py_path(vm, left), py_path(vm, right)));
    if (left->cls != &path_class || right->cls != &path_class)
        return vm->not_implemented;
    // Paths order by their parts, so a slash comes before any other character.
    const unsigned char *a = (const unsigned char *)spelling(left);
    const unsigned char *b = (const unsigned char *)spelling(right);
    for (; *a && *a == *b; b++)
        a++;
    return operator_compares(op) ? py_ordered(vm, op, (*a == '/' ? 1 : *a * 2) - (*b == '/' ? 1 : *b * 2))
                                 : vm->not_implemented;
}

#define TEXT_OPTIONS "encoding: str = None, errors: str = None, newline: str = None"

static const Method methods[] = {
    {"name", "", get_part, METHOD_PROPERTY, NAME},
    {"stem", "", get_part, METHOD_PROPERTY, STEM},
    {"suffix", "", get_part, METHOD_PROPERTY, SUFFIX},
    {"suffixes", "", suffixes, METHOD_PROPERTY},
    {"parent", "", parent, METHOD_PROPERTY},
    {"parents", "", parents, METHOD_PROPERTY},
    {"parts", "", parts, METHOD_PROPERTY},
    {"__fspath__", "", get_part, .variant = WHOLE},
    {"as_posix", "", get_part, .variant = WHOLE},
    {"with_name", "name: str", with_part, .variant = NAME},
    {"with_stem", "stem: str", with_part, .variant = STEM},
    {"with_suffix", "suffix: str", with_part, .variant = SUFFIX},
    {"joinpath", "*parts", join, .variant = true},
    {"relative_to", "other", relative_to},
    {"is_absolute", "", is_absolute},
    {"absolute", "", absolute},
    {"cwd", "", absolute, METHOD_STATIC},
    {"expanduser", "", expand_user},
    {"home", "", expand_user, METHOD_STATIC},
    {"resolve", "", resolve, METHOD_EFFECT},
    {"exists", "", os_test, METHOD_EFFECT},
    {"is_file", "", os_test, METHOD_EFFECT, S_IFREG},
    {"is_dir", "", os_test, METHOD_EFFECT, S_IFDIR},
    {"is_symlink", "", os_test, METHOD_EFFECT, S_IFLNK},
    {"stat", "", os_stat, METHOD_EFFECT},
    {"mkdir", "mode: int = 511, parents: bool = False, exist_ok: bool = False", os_make_directory,
     METHOD_EFFECT},
    {"unlink", "missing_ok: bool = False", os_remove, METHOD_EFFECT},
    {"rmdir", "", os_remove, METHOD_EFFECT, true},
    {"rename", "target", os_rename, METHOD_EFFECT},
    {"replace", "target", os_rename, METHOD_EFFECT},
    {"touch", "*, exist_ok: bool = True", touch, METHOD_EFFECT},
    {"iterdir", "", glob, METHOD_EFFECT},
    {"glob", "pattern: str", glob, METHOD_EFFECT},
    {"rglob", "pattern: str", glob, METHOD_EFFECT, true},
    {"open", "mode: str = 'r', buffering: ignored = -1, " TEXT_OPTIONS, open_path, METHOD_EFFECT},
    {"read_text", TEXT_OPTIONS, read_or_write, METHOD_EFFECT},
    {"write_text", "data, " TEXT_OPTIONS, read_or_write, METHOD_EFFECT},
    {"read_bytes", "", read_or_write, METHOD_EFFECT, true},
    {"write_bytes", "data", read_or_write, METHOD_EFFECT, true},
    {0},
};

const Class path_class = {
    "PosixPath",
    "pathlib",
    .methods = TABLES(methods),
    .unsupported = "anchor as_uri chmod drive full_match group hardlink_to is_mount is_relative_to lstat "
                   "match owner readlink root samefile symlink_to walk",
    .constructor = &(const Method){"Path", "*parts", join},
    .repr = show_repr,
    .str = show_plain,
    .hash = string_hash,
    .binary = binary,
};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &path_class);
}

static const Method members[] = {
    {"Path", "", get_class, METHOD_PROPERTY},
    {"PosixPath", "", get_class, METHOD_PROPERTY},
    {0},
};

const Module pathlib_module = {"pathlib", TABLES(members)};

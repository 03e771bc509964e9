// The os module: the environment, and calls on the file system.
#include "compiler/python/modules/os.h"

#include "compiler/python/exceptions.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Process {
    const char *directory; // NULL until the script changes it
    Value *environment;
} Process;

static Process *process(Vm *vm) {
    return vm_state(vm, &os_module, sizeof(Process));
}

bool py_is_path(Vm *vm, Value *value) {
    return py_is_str(value) || py_find_special(vm, value, "__fspath__");
}

const char *py_path(Vm *vm, Value *value) {
    value = py_resolve(vm, value);
    Value *convert = value && !py_is_str(value) ? py_find_special(vm, value, "__fspath__") : NULL;
    value = convert ? py_call(vm, convert, NO_VALUES) : value;
    if (value && !py_is_str(value))
        fail(vm->context, "TypeError", "expected str, bytes or os.PathLike object, not %s",
             py_type_name(value));
    else if (value && strlen(text_of(value).bytes) != text_of(value).length)
        fail(vm->context, "ValueError", "embedded null byte");
    return value && !py_failed(vm) ? text_of(value).bytes : NULL;
}

const char *os_subject(Vm *vm, const Call *call) {
    return py_path(vm, call->self ? call->self : arg_or_none(call, "path"));
}

bool os_may_use_files(Vm *vm) {
    return !vm->backend->denies_files || refuse(vm->context, "using files, which the host denies");
}

const char *os_locate(Vm *vm, const char *path) {
    if (!os_may_use_files(vm))
        return ""; // which no system call finds
    const char *directory = process(vm)->directory;
    return directory && path && *path ? path_join(vm, directory, path) : path;
}

const char *os_directory(Vm *vm) {
    char directory[PATH_MAX];
    if (!os_may_use_files(vm))
        return NULL;
    if (process(vm)->directory)
        return process(vm)->directory;
    if (getcwd(directory, sizeof directory))
        return str_copy(vm->heap, str_of(directory)).bytes;
    exception_raise_os(vm, errno, NULL);
    return NULL;
}

Value *os_environment(Vm *vm) {
    Process *state = process(vm);
    if (state->environment)
        return state->environment;
    state->environment = py_dict(vm);
    for (char **entry = environ; !vm->backend->denies_environment && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals)
            dict_set(vm, state->environment, py_str(vm, (Str){*entry, (size_t)(equals - *entry)}),
                     py_cstr(vm, equals + 1));
    }
    return state->environment;
}

const char *os_getenv(Vm *vm, const char *name) {
    Value *value = dict_get_str(vm, os_environment(vm), str_of(name));
    return value && py_is_str(value) ? text_of(value).bytes : NULL;
}

unsigned path_type(Vm *vm, const char *path, bool follow_links) {
    struct stat status;
    return (follow_links ? stat : lstat)(os_locate(vm, path), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

typedef struct Listing {
    Value base;
    DIR *directory;
} Listing;

static void close_listing(Value *self) {
    Listing *listing = (Listing *)self;
    if (listing->directory)
        closedir(listing->directory);
    listing->directory = NULL;
}

bool path_list(Vm *vm, const char *path, Values *names) {
    static const Class listing_class = {"ScandirIterator", "os", .finalize = close_listing};
    Listing *listing = NEW_VALUE(vm, Listing, &listing_class);
    *names = NO_VALUES;
    listing->directory = opendir(os_locate(vm, path));
    if (!listing->directory)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(listing->directory));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            PUSH(vm->heap, *names, py_cstr(vm, entry->d_name));
    }
    close_listing(&listing->base);
    return py_sort(vm, *names, NULL, false);
}

Value *os_test(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    unsigned wanted = (unsigned)call->method->variant;
    unsigned type = path ? path_type(vm, path, wanted != S_IFLNK) : 0;
    return path ? py_bool(vm, wanted ? type == wanted : type != 0) : NULL;
}

Value *os_make_directory(Vm *vm, const Call *call) {
    const char *path = py_path(vm, call->self ? call->self : arg_or(call, "name", arg(call, "path")));
    if (!path || vm->backend->dry_run)
        return path ? vm->none : NULL;
    char *located = (char *)str_copy(vm->heap, str_of(os_locate(vm, path))).bytes;
    bool parents = call->method->variant || arg_bool(call, "parents");
    for (char *at = located; parents && *at; at++) {
        if (*at != '/' || at == located || !at[strspn(at, "/")])
            continue;
        *at = '\0';
        mkdir(located, 0777); // a failure here shows in the last step
        *at = '/';
    }
    if (mkdir(located, (mode_t)arg_int(call, "mode")) == 0)
        return vm->none;
    int cause = errno;
    return arg_bool(call, "exist_ok") && path_type(vm, path, true) == S_IFDIR
               ? vm->none
               : exception_raise_os(vm, cause, path);
}

bool os_will_change(Vm *vm, const char *path, FileChange change) {
    Files *files = vm->backend->files;
    return vm->backend->dry_run || !files || files->will_change(files, os_locate(vm, path), change);
}

Value *os_remove(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    if (!path || !os_will_change(vm, path, FILE_UNLINKED))
        return NULL;
    if (vm->backend->dry_run || (call->method->variant ? rmdir : unlink)(os_locate(vm, path)) == 0)
        return vm->none;
    int cause = errno;
    return cause == ENOENT && arg_bool(call, "missing_ok") ? vm->none : exception_raise_os(vm, cause, path);
}

Value *os_rename(Vm *vm, const Call *call) {
    const char *from = py_path(vm, call->self ? call->self : arg_or_none(call, "src"));
    const char *to = py_path(vm, arg_or_none(call, call->self ? "target" : "dst"));
    if (!from || !to || !os_will_change(vm, from, FILE_UNLINKED) || !os_will_change(vm, to, FILE_UNLINKED))
        return NULL;
    if (!vm->backend->dry_run && rename(os_locate(vm, from), os_locate(vm, to)) != 0)
        return exception_raise_os(vm, errno, from);
    return call->self ? py_new_path(vm, to) : vm->none;
}

typedef struct FileStatus {
    Value base;
    struct stat status;
} FileStatus;

static Value *status_field(Vm *vm, const Call *call) {
    const struct stat *status = &((FileStatus *)call->self)->status;
    if (call->method->variant == 's')
        return py_int(vm, status->st_size);
    struct timespec time = call->method->variant == 'm' ? status->st_mtim : status->st_ctim;
    return py_float(vm, (double)time.tv_sec + (double)time.tv_nsec * 1e-9);
}

static const Method status_methods[] = {
    {"st_size", "", status_field, METHOD_PROPERTY, 's'},
    {"st_mtime", "", status_field, METHOD_PROPERTY, 'm'},
    {"st_ctime", "", status_field, METHOD_PROPERTY, 'c'},
    {0},
};

static const Class status_class = {"stat_result", "os", .methods = TABLES(status_methods)};

// A variant picks one field.
Value *os_stat(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    FileStatus *result = NEW_VALUE(vm, FileStatus, &status_class);
    if (!path)
        return NULL;
    if (stat(os_locate(vm, path), &result->status) != 0)
        return exception_raise_os(vm, errno, path);
    return call->method->variant ? status_field(vm, &(Call){call->method, &result->base}) : &result->base;
}

static Value *list_directory(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    Values names;
    if (!path)
        return NULL;
    return path_list(vm, path, &names) ? py_list(vm, names) : exception_raise_os(vm, errno, path);
}

// A walk visits a directory's children only after the script has had the chance to prune them.
typedef struct TreeWalk {
    Value base;
    Values pending;
    Value *last; // the tuple last given, or NULL
} TreeWalk;

static Value *walk_on(Vm *vm, Value *self) {
    TreeWalk *walk = (TreeWalk *)self;
    Values children = walk->last ? items_of(items_of(walk->last).items[1]) : NO_VALUES;
    for (size_t i = children.count; i > 0; i--) {
        const char *child =
            path_join(vm, text_of(items_of(walk->last).items[0]).bytes, py_path(vm, children.items[i - 1]));
        if (!child)
            return NULL;
        if (path_type(vm, child, false) == S_IFDIR)
            PUSH(vm->heap, walk->pending, py_cstr(vm, child));
    }
    walk->last = NULL;
    while (walk->pending.count && !walk->last) {
        Value *top = walk->pending.items[--walk->pending.count];
        Values names;
        if (!path_list(vm, text_of(top).bytes, &names))
            continue;
        walk->last = py_tuple(vm, VALUES(top, py_list(vm, NO_VALUES), py_list(vm, NO_VALUES)));
        for (size_t i = 0; i < names.count; i++) {
            unsigned type =
                path_type(vm, path_join(vm, text_of(top).bytes, text_of(names.items[i]).bytes), true);
            list_append(vm, items_of(walk->last).items[type == S_IFDIR ? 1 : 2], names.items[i]);
        }
    }
    return walk->last;
}

static Value *start_walk(Vm *vm, const Call *call) {
    static const Class walk_class = {"generator", .iterate = iterate_self, .next = walk_on};
    const char *top = py_path(vm, arg_or_none(call, "top"));
    TreeWalk *walk = NEW_VALUE(vm, TreeWalk, &walk_class);
    if (!top)
        return NULL;
    PUSH(vm->heap, walk->pending, py_cstr(vm, top));
    return &walk->base;
}

static Value *change_directory(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    unsigned type = path ? path_type(vm, path, true) : 0;
    if (type != S_IFDIR)
        return path ? exception_raise_os(vm, type ? ENOTDIR : ENOENT, path) : NULL;
    process(vm)->directory = path_real(vm, path);
    return py_failed(vm) ? NULL : vm->none;
}

static Value *get_text(Vm *vm, const Call *call) {
    char character = (char)call->method->variant;
    const char *text = character                  ? arena_printf(vm->heap, "%c", character)
                       : arg_exists(call, "path") ? os_subject(vm, call)
                                                  : os_directory(vm);
    return text ? py_cstr(vm, text) : NULL;
}

static Value *get_environment(Vm *vm, const Call *call) {
    Value *environment = os_environment(vm);
    if (!arg_exists(call, "key"))
        return environment;
    Value *value = dict_get_str(vm, environment, arg_str(call, "key"));
    return value ? value : arg_or_none(call, "default");
}

static Value *system_name(Vm *vm, const Call *call) {
    (void)call;
    return py_cstr(vm, "posix");
}

static const Method members[] = {
    {"environ", "", get_environment, METHOD_PROPERTY},
    {"getenv", "key: str, default = None", get_environment},
    {"name", "", system_name, METHOD_PROPERTY},
    {"sep", "", get_text, METHOD_PROPERTY, '/'},
    {"linesep", "", get_text, METHOD_PROPERTY, '\n'},
    {"pathsep", "", get_text, METHOD_PROPERTY, ':'},
    {"curdir", "", get_text, METHOD_PROPERTY, '.'},
    {"fspath", "path", get_text},
    {"getcwd", "", get_text, METHOD_EFFECT},
    {"chdir", "path", change_directory, METHOD_EFFECT},
    {"listdir", "path = '.'", list_directory, METHOD_EFFECT},
    {"walk", "top", start_walk, METHOD_EFFECT},
    {"stat", "path", os_stat, METHOD_EFFECT},
    {"mkdir", "path, mode: int = 511", os_make_directory, METHOD_EFFECT},
    {"makedirs", "name, mode: int = 511, exist_ok: bool = False", os_make_directory, METHOD_EFFECT, true},
    {"remove", "path", os_remove, METHOD_EFFECT},
    {"unlink", "path", os_remove, METHOD_EFFECT},
    {"rmdir", "path", os_remove, METHOD_EFFECT, true},
    {"rename", "src, dst", os_rename, METHOD_EFFECT},
    {"replace", "src, dst", os_rename, METHOD_EFFECT},
    {0},
};

const Module os_module = {"os", TABLES(members)};

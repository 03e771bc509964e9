// Work on many files at once: the glob, shutil and tempfile modules.
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/os.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool path_glob(Vm *vm, Value *list, const char *root, const char *pattern, bool recursive, bool hidden) {
    if (!*pattern) {
        if (path_type(vm, root, false))
            list_append(vm, list, py_cstr(vm, root));
        return true;
    }
    const char *part = str_copy(vm->heap, (Str){pattern, strcspn(pattern, "/")}).bytes;
    bool last = !pattern[strlen(part)];
    const char *rest = pattern + strlen(part) + !last;
    bool deep = recursive && strcmp(part, "**") == 0;
    bool wild = strpbrk(part, "*?[");
    Values names = VALUES(py_cstr(vm, part));
    if (!context_may_continue(vm->context) || !py_enter(vm))
        return false;
    bool done = !deep || path_glob(vm, list, root, rest, recursive, hidden);
    if (wild)
        path_list(vm, *root ? root : ".", &names);
    for (size_t i = 0; done && i < names.count; i++) {
        const char *name = text_of(names.items[i]).bytes;
        const char *path = arena_printf(vm->heap, "%s%s", root, name);
        const char *folder = arena_printf(vm->heap, "%s/", path);
        if (wild && fnmatch(part, name, FNM_NOESCAPE | (hidden ? 0 : FNM_PERIOD)) != 0)
            continue;
        if (last)
            done = path_glob(vm, list, path, "", recursive, hidden);
        if (deep && path_type(vm, path, !hidden) == S_IFDIR)
            done = path_glob(vm, list, folder, last ? "**/*" : pattern, recursive, hidden);
        else if (!deep && !last)
            done = path_glob(vm, list, folder, rest, recursive, hidden);
    }
    py_leave(vm);
    return done;
}

static Value *glob(Vm *vm, const Call *call) {
    const char *pattern = py_path(vm, arg_or_none(call, "pathname"));
    Value *list = py_list(vm, NO_VALUES);
    if (!pattern || !path_glob(vm, list, "", pattern, arg_bool(call, "recursive"), false))
        return NULL;
    return call->method->variant ? py_iterate(vm, list) : list;
}

static const Method glob_members[] = {
    {"glob", "pathname, *, recursive: bool = False", glob, METHOD_EFFECT},
    {"iglob", "pathname, *, recursive: bool = False", glob, METHOD_EFFECT, true},
    {0},
};

const Module glob_module = {"glob", TABLES(glob_members)};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

// Returns an `errno`, or 0.
static int remove_tree(Vm *vm, const char *path) {
    unsigned type = path_type(vm, path, false);
    if (type != S_IFDIR)
        return type ? ENOTDIR : ENOENT;
    return nftw(os_locate(vm, path), remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 ? 0 : errno;
}

static Value *rmtree(Vm *vm, const Call *call) {
    const char *path = os_subject(vm, call);
    if (!path || !os_will_change(vm, path, FILE_UNLINKED))
        return NULL;
    int cause = vm->backend->dry_run ? 0 : remove_tree(vm, path);
    return cause && !arg_bool(call, "ignore_errors") ? exception_raise_os(vm, cause, path) : vm->none;
}

typedef enum Transfer {
    COPY_CONTENT,
    COPY_MODE,
    COPY_TIMES,
    MOVE,
} Transfer;

static bool copy_file(Vm *vm, const char *from, const char *to, Transfer transfer) {
    struct stat source;
    struct stat target;
    if (stat(os_locate(vm, from), &source) != 0)
        return exception_raise_os(vm, errno, from) != NULL;
    if (stat(os_locate(vm, to), &target) == 0 && source.st_dev == target.st_dev &&
        source.st_ino == target.st_ino)
        return fail(vm->context, "OSError", "'%s' and '%s' are the same file", from, to);
    Str content;
    Value *input = file_open(vm, from, (OpenOptions){"rb"});
    Value *output =
        input && py_read_all(vm, input, &content, NULL) ? file_open(vm, to, (OpenOptions){"wb"}) : NULL;
    if (!output || !py_write(vm, output, content) || !py_call_method(vm, input, "close", NO_VALUES) ||
        !py_call_method(vm, output, "close", NO_VALUES))
        return false;
    const char *located = os_locate(vm, to);
    if ((transfer >= COPY_MODE && chmod(located, source.st_mode & ALLPERMS) != 0) ||
        (transfer >= COPY_TIMES &&
         utimensat(AT_FDCWD, located, (struct timespec[]){source.st_atim, source.st_mtim}, 0) != 0) ||
        (transfer == MOVE && remove(os_locate(vm, from)) != 0))
        return exception_raise_os(vm, errno, to) != NULL;
    return true;
}

static Value *copy_or_move(Vm *vm, const Call *call) {
    Transfer transfer = call->method->variant;
    Value *result = arg_or_none(call, "dst");
    const char *from = py_path(vm, arg_or_none(call, "src"));
    const char *to = py_path(vm, result);
    if (!from || !to)
        return NULL;
    if (transfer != COPY_CONTENT && path_type(vm, to, true) == S_IFDIR) {
        to = path_join(vm, to, basename(path_normalize(vm, from, false)));
        result = py_cstr(vm, to);
        if (transfer == MOVE && path_type(vm, to, true))
            return py_raise(vm, "OSError", "Destination path '%s' already exists", to);
    }
    if (transfer == MOVE &&
        !(os_will_change(vm, from, FILE_UNLINKED) && os_will_change(vm, to, FILE_UNLINKED)))
        return NULL;
    if (vm->backend->dry_run || (transfer == MOVE && rename(os_locate(vm, from), os_locate(vm, to)) == 0))
        return result;
    return copy_file(vm, from, to, transfer) ? result : NULL;
}

static const Method shutil_members[] = {
    {"rmtree", "path, ignore_errors: bool = False", rmtree, METHOD_EFFECT},
    {"copyfile", "src, dst", copy_or_move, METHOD_EFFECT, COPY_CONTENT},
    {"copy", "src, dst", copy_or_move, METHOD_EFFECT, COPY_MODE},
    {"copy2", "src, dst", copy_or_move, METHOD_EFFECT, COPY_TIMES},
    {"move", "src, dst", copy_or_move, METHOD_EFFECT, MOVE},
    {0},
};

const Module shutil_module = {"shutil", TABLES(shutil_members)};

static Value *temporary_root(Vm *vm, const Call *call) {
    (void)call;
    const char *root = os_getenv(vm, "TMPDIR");
    return py_cstr(vm, root && path_type(vm, root, true) == S_IFDIR ? root : P_tmpdir);
}

static Value *make_temporary(Vm *vm, const Call *call) {
    const char *name =
        arena_printf(vm->heap, "%sXXXXXX", arg(call, "prefix") ? arg_str(call, "prefix").bytes : "tmp");
    char *path = (char *)path_absolute(
        vm, path_join(vm, py_path(vm, arg_or(call, "dir", temporary_root(vm, call))), name));
    if (!path)
        return NULL;
    return vm->backend->dry_run || mkdtemp(path) ? py_cstr(vm, path) : exception_raise_os(vm, errno, path);
}

typedef struct TemporaryDirectory {
    Value base;
    Value *name;
} TemporaryDirectory;

static Value *temporary_name(Vm *vm, const Call *call) {
    (void)vm;
    return ((TemporaryDirectory *)call->self)->name;
}

static Value *clean_up(Vm *vm, const Call *call) {
    const char *path = text_of(temporary_name(vm, call)).bytes;
    int cause = vm->backend->dry_run ? 0 : remove_tree(vm, path);
    return cause && cause != ENOENT ? exception_raise_os(vm, cause, path) : vm->none;
}

static const Method temporary_methods[] = {
    {"name", "", temporary_name, METHOD_PROPERTY},
    {"__enter__", "", temporary_name},
    {"__exit__", "*args", clean_up, METHOD_EFFECT},
    {"cleanup", "", clean_up, METHOD_EFFECT},
    {0},
};

static const Class temporary_class = {"TemporaryDirectory", "tempfile", .methods = TABLES(temporary_methods)};

static Value *open_temporary(Vm *vm, const Call *call) {
    TemporaryDirectory *directory = NEW_VALUE(vm, TemporaryDirectory, &temporary_class);
    directory->name = make_temporary(vm, call);
    return directory->name ? &directory->base : NULL;
}

static const Method tempfile_members[] = {
    {"gettempdir", "", temporary_root, METHOD_EFFECT},
    {"mkdtemp", "suffix: refused = None, prefix: str = None, dir = None", make_temporary, METHOD_EFFECT},
    {"TemporaryDirectory", "suffix: refused = None, prefix: str = None, dir = None", open_temporary,
     METHOD_EFFECT},
    {0},
};

const Module tempfile_module = {"tempfile", TABLES(tempfile_members)};

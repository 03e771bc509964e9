// Exported text on its way to a string, a buffer or a file.
#include "compiler/pandas/io/output.h"

#include "compiler/base/encoding.h"
#include "compiler/pandas/io/compression.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct Output {
    Value base;
    Value *target;
    Text text;            // all of it, if there is no target
    const char *path;     // as the script gave it; NULL unless the target is a file
    const char *real;     // what the staging file is renamed to
    char staging[4096];   // empty if the target is written in place
    char appended[4096];  // the file, if it is being added to
    off_t old_size;       // and the size that a failure cuts it back to
    gzFile file;          // NULL under `compile`; it compresses only if asked to
    const char *encoding; // NULL for UTF-8
    const char *errors;
    bool started; // the file has its byte order mark, if the encoding has one
};

static void output_discard(Value *self) {
    Output *output = (Output *)self;
    if (output->file)
        gzclose(output->file);
    if (output->staging[0])
        unlink(output->staging);
    if (output->appended[0])
        (void)!truncate(output->appended, output->old_size);
    output->file = NULL;
    output->staging[0] = '\0';
    output->appended[0] = '\0';
}

static const Class output_class = {"output", "pandas", .finalize = output_discard};

// A new file beside the target, with the target's permissions if it has `existing` ones.
static int create_staging(Output *output, const struct stat *existing) {
    int descriptor = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; descriptor < 0 && errno == EEXIST; attempt++) {
        int folder = (int)(strrchr(output->real, '/') - output->real);
        snprintf(output->staging, sizeof(output->staging), "%.*s/.downframe-%ld-%u", folder, output->real,
                 (long)getpid(), attempt);
        descriptor = open(output->staging, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor < 0)
        output->staging[0] = '\0';
    else if (existing)
        fchmod(descriptor, existing->st_mode & 07777);
    return descriptor;
}

static bool open_file(Vm *vm, Output *output, char mode, bool gzip) {
    const char *located = os_locate(vm, output->path);
    struct stat status;
    bool exists = stat(located, &status) == 0;
    // "/dev/stdout" may lead to a regular file, which must not be replaced.
    bool is_stream =
        exists && (!S_ISREG(status.st_mode) || str_starts_with(str_of(located), STR("/dev/std")) ||
                   str_starts_with(str_of(located), STR("/dev/fd/")) ||
                   str_starts_with(str_of(located), STR("/proc/")));
    int descriptor = -1;
    if (exists && mode == 'x') {
        errno = EEXIST;
    } else if (mode == 'a' || is_stream) {
        descriptor = open(located, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        output->old_size = exists ? status.st_size : 0;
        output->started = output->old_size > 0;
        if (descriptor >= 0 && !is_stream)
            snprintf(output->appended, sizeof(output->appended), "%s", located);
    } else if (!exists || access(located, W_OK) == 0) {
        output->real = path_real(vm, output->path);
        if (!output->real)
            return false;
        descriptor = create_staging(output, exists ? &status : NULL);
    }
    if (descriptor < 0 && errno == ENOENT) {
        const char *slash = strrchr(output->path, '/');
        return fail(vm->context, "OSError", "Cannot save file into a non-existent directory: '%.*s'",
                    slash ? (int)(slash - output->path) : 0, output->path);
    }
    if (descriptor < 0)
        return exception_raise_os(vm, errno, output->path);
    output->file = gzdopen(descriptor, gzip ? "wb" : "wT");
    if (!output->file) {
        close(descriptor);
        arena_exhausted(vm->heap);
    }
    return true;
}

// The set of paths that `compile` or `explain` has left unwritten.
static Value *skipped_paths(Vm *vm) {
    Value **paths = vm_state(vm, &output_class, sizeof(Value *));
    if (!*paths)
        *paths = py_set(vm);
    return *paths;
}

bool output_is_dropped(Vm *vm, Value *target) {
    return vm->backend->dry_run && target && py_is_outside(vm, target);
}

Value *output_skip(Vm *vm, Value *target) {
    if (!py_is_path(vm, target))
        return vm->none;
    const char *real = path_real(vm, path_expand_user(vm, py_path(vm, target)));
    return real && set_add(vm, skipped_paths(vm), py_cstr(vm, real)) ? vm->none : NULL;
}

bool output_was_skipped(Vm *vm, const char *path) {
    const char *real = vm->backend->dry_run ? path_real(vm, path) : NULL;
    return real && py_contains(vm, skipped_paths(vm), py_cstr(vm, real)) == vm->true_value;
}

Output *output_open(Vm *vm, const Call *call, Value *target) {
    Output *output = NEW_VALUE(vm, Output, &output_class);
    output->target = target;
    output->text = (Text){vm->heap};
    if (!target || !py_is_path(vm, target))
        return output;
    output->path = path_expand_user(vm, py_path(vm, target));
    output->encoding = arg(call, "encoding") ? arg_str(call, "encoding").bytes : NULL;
    output->errors = arg(call, "errors") ? arg_str(call, "errors").bytes : "strict";
    Str mode = arg(call, "mode") ? arg_str(call, "mode") : STR("w");
    bool gzip = false;
    // A writer that has no `mode` makes a binary format, whose compression is its own affair.
    Value *compression = arg_exists(call, "mode") ? arg(call, "compression") : NULL;
    if (!output->path || !compression_choose(vm, compression, output->path, FOR_WRITING, &gzip))
        return NULL;
    if (strstr(output->path, "://"))
        refuse(vm->context, "writing to a URL");
    else if (!mode.length || !strchr("wax", mode.bytes[0]))
        fail(vm->context, "ValueError", "invalid mode for writing: '%s'", mode.bytes);
    else if (vm->backend->dry_run)
        output_skip(vm, target);
    else
        open_file(vm, output, mode.bytes[0], gzip);
    return py_failed(vm) ? NULL : output;
}

static bool encode(Vm *vm, Output *output, Arena *arena, Str *text) {
    Text mark = {arena};
    Text encoded = {arena};
    if (!encoding_encode(vm->context, &mark, STR(""), output->encoding, output->errors) ||
        !encoding_encode(vm->context, &encoded, *text, output->encoding, output->errors))
        return false;
    *text = str_slice(text_str(&encoded), output->started ? mark.length : 0, encoded.length);
    output->started = true;
    return true;
}

bool output_write(Vm *vm, Output *output, Str text) {
    if (!output->target)
        text_add_str(&output->text, text);
    else if (!output->path)
        return py_write(vm, output->target, text);
    if (!output->file)
        return true;
    Arena *scratch = arena_open_child(&vm->context->arena);
    bool encoded = !output->encoding || encode(vm, output, scratch, &text);
    if (encoded && gzfwrite(text.bytes, 1, text.length, output->file) != text.length)
        exception_raise_os(vm, errno, output->path);
    arena_close_child(scratch);
    return !py_failed(vm);
}

bool output_is_provisional(const Output *output) {
    return !output->target || output->staging[0] || output->appended[0];
}

const char *output_staging(Vm *vm, const Output *output) {
    if (output->file && !output->staging[0])
        refuse(vm->context, "writing this format to a pipe or a device");
    return output->staging[0] ? output->staging : NULL;
}

Value *output_close(Vm *vm, Output *output) {
    if (output->file && !py_failed(vm) &&
        (!output->staging[0] || os_will_change(vm, output->path, FILE_UNLINKED))) {
        int closed = gzclose(output->file);
        output->file = NULL;
        if (closed != Z_OK || (output->staging[0] && rename(output->staging, output->real) != 0))
            exception_raise_os(vm, errno, output->path);
        else
            output->staging[0] = output->appended[0] = '\0';
    }
    output_discard(&output->base);
    if (py_failed(vm))
        return NULL;
    return output->target ? vm->none : py_str(vm, text_str(&output->text));
}

Value *output_all(Vm *vm, const Call *call, Value *target, Str text) {
    Output *output = output_open(vm, call, target);
    if (!output)
        return NULL;
    output_write(vm, output, text);
    return output_close(vm, output);
}

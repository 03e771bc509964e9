#include "compiler/pandas/files/input.h"

#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/io/compression.h"
#include "compiler/pandas/io/output.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/os.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_url(const char *path) {
    size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+");
    return scheme && strncmp(path + scheme, "://", 3) == 0;
}

void input_blame_text(Vm *vm, Col col) {
    const Expr *cell = col.expr;
    if (!cell || cell->kind != EXPR_FIELD || cell->type != TYPE_TEXT || !cell->rel->source ||
        !cell->rel->source->file)
        return;
    const char *place = vm->backend->files->locate_csv(cell->rel->source->file, cell->index, NULL, vm->heap);
    if (place)
        context_hint(
            vm->context,
            "%s, so that column is text; read it with na_values=, decimal= or thousands=, or convert it "
            "with pd.to_numeric",
            place);
}

const char *input_path(Vm *vm, Value *source) {
    const char *path = path_expand_user(vm, py_path(vm, source));
    if (path && is_url(path)) {
        refuse(vm->context, "reading from a URL");
        context_hint(vm->context, "download the file first, and pass its path");
    } else if (path && output_was_skipped(vm, path)) {
        if (path_type(vm, path, true))
            py_warn(vm, "the script would have written %s by now, but it is read as it is", path);
        else
            refuse(vm->context, "reading %s without writing it first", path);
    } else if (path && access(os_locate(vm, path), R_OK) != 0) {
        exception_raise_os(vm, errno, path);
    }
    return py_failed(vm) ? NULL : path;
}

bool input_describe(Vm *vm, const Call *call, Value *source, FileInput *input) {
    *input = (FileInput){"the text", .errors = arg(call, "encoding_errors")
                                                   ? arg_str(call, "encoding_errors").bytes
                                                   : "strict"};
    bool is_bytes = true;
    if (py_is_path(vm, source)) {
        input->name = input_path(vm, source);
        if (!input->name)
            return false;
        if (path_type(vm, input->name, true) == S_IFDIR)
            return exception_raise_os(vm, EISDIR, input->name) != NULL;
        input->path = os_locate(vm, input->name);
    } else if (!py_find_attribute(vm, source, STR("read"))) {
        return fail(vm->context, "ValueError", "Invalid file path or buffer object type: <class '%s'>",
                    py_type_name(source));
    } else if (!py_read_all(vm, source, &input->content, &is_bytes)) {
        return false;
    }
    Str encoding = is_bytes && arg(call, "encoding") ? arg_str(call, "encoding") : STR("utf-8");
    if (!names_include("utf-8 UTF-8 utf8 UTF8 utf_8 utf-8-sig UTF-8-SIG utf_8_sig", encoding))
        input->encoding = encoding.bytes;
    return compression_choose(vm, arg(call, "compression"), input->path ? input->name : "", FOR_READING,
                              &input->gzip);
}

Value *input_text(Vm *vm, const FileInput *input) {
    Files *files = vm->backend->files;
    Arena *scratch = arena_open_child(&vm->context->arena);
    Str text;
    Value *value = files->read_text(files, input, scratch, &text) ? py_str(vm, text) : NULL;
    arena_close_child(scratch);
    return value;
}

Value *module_call(Vm *vm, const char *module, const char *function, Arguments arguments) {
    Value *imported = py_failed(vm) ? NULL : vm_import(vm, str_of(module));
    return imported ? py_call_method_with(vm, imported, function, &arguments) : NULL;
}

Col col_to_dates(Vm *vm, const Frame *frame, Col col, Keyword keyword, bool day_first) {
    Arguments arguments = {VALUES(frame_result(vm, frame_series(vm, frame, col))),
                           KEYWORDS(KEYWORD("errors", py_cstr(vm, "coerce")),
                                    KEYWORD("dayfirst", py_bool(vm, day_first)), keyword)};
    Value *dates = module_call(vm, "pandas", "to_datetime", arguments);
    if (!dates)
        py_catch(vm, "ValueError");
    return dates ? col_labelled(as_frame(dates)->columns.items[0], col.label) : (Col){0};
}

const Expr *dates_are_lost(Vm *vm, Col col, Col dates) {
    Ir *ir = vm->ir;
    const Expr *has_value = ir_is_known(ir, col.expr);
    if (col.dtype.kind == DT_STR)
        has_value =
            ir_is_true(ir, IR(ir, NOT, IR(ir, IN, col.expr, ir_text(ir, STR("")), ir_text(ir, STR("NaT")))));
    return IR(ir, AND, has_value, IR(ir, IS_MISSING, dates.expr));
}

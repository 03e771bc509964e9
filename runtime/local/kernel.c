// What all kernels share: missing operands, faults, and the loop over rows.
#include "runtime/local/kernel.h"

#include <math.h>

const Fault integer_overflow = {"OverflowError", "integer overflow: the result does not fit in 64 bits"};
const Fault decimal_overflow = {"OverflowError", "decimal overflow: the result needs more than 38 digits"};

bool fault_raise(Context *context, const Fault *fault) {
    return fail(context, fault->exception, "%s", fault->message);
}

const Kernel *kernel_of(Op op) {
    static const Kernel *const families[] = {logic_kernels, number_kernels, text_kernels,
                                             regex_kernels, time_kernels,   list_kernels};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const Kernel *kernel = &families[i][op];
        if (kernel->row || kernel->fill || kernel->whole)
            return kernel;
    }
    return NULL;
}

Datum kernel_constant(const KernelCall *call, size_t operand) {
    return column_get(call->arena, &call->operands[operand]->column, 0);
}

void kernel_set_missing(KernelCall *call, size_t row) {
    cells_set_missing(call->arena, &call->result.column, row);
}

// A row keeps the first fault that it is given.
static void record_fault(KernelCall *call, size_t row, const Fault *fault) {
    if (!call->result.faults)
        call->result.faults = NEW_ARRAY(call->arena, const Fault *, call->length);
    if (!call->result.faults[row])
        call->result.faults[row] = fault;
}

Datum kernel_fail(KernelCall *call, const Fault *fault) {
    record_fault(call, call->row, fault);
    return datum_missing(call->expr->type);
}

void kernel_set_fault(KernelCall *call, size_t row, const Fault *fault) {
    if (!column_is_missing(&call->result.column, row))
        record_fault(call, row, fault);
}

static void inherit_faults(const Kernel *kernel, KernelCall *call) {
    for (size_t i = 0; i < call->count; i++) {
        const Operand *operand = call->operands[i];
        for (size_t row = 0; operand->faults && row < call->length; row++) {
            const Fault *fault = operand->faults[row & operand->mask];
            if (fault && (!kernel->reaches || kernel->reaches(call, i, row)))
                record_fault(call, row, fault);
        }
    }
}

static void inherit_missing(KernelCall *call, const Operand *operand) {
    if (!operand->column.validity || (!operand->mask && !operand_is_missing(operand, 0)))
        return;
    uint8_t *validity = cells_validity(call->arena, &call->result.column);
    for (size_t i = 0; i < (call->length + 7) / 8; i++)
        validity[i] &= operand->mask ? operand->column.validity[i] : 0;
}

// Restores what every column promises: no NaN, and zero in each missing cell.
static void clear_missing(Arena *arena, Column *column) {
    for (size_t i = 0; column->type == TYPE_FLOAT && i < column->length; i++) {
        if (isnan(column->reals[i]))
            cells_set_missing(arena, column, i);
    }
    for (size_t i = cells_next_missing(column, 0); i < column->length;
         i = cells_next_missing(column, i + 1)) {
        if (column->type == TYPE_BOOL)
            column->booleans[i] = 0;
        else if (column->type == TYPE_FLOAT)
            column->reals[i] = 0;
        else
            column->integers[i] = 0;
    }
}

static void run_fill(const Kernel *kernel, KernelCall *call) {
    Type type = call->expr->type;
    call->result.column =
        type == TYPE_BOOL
            ? cells_new(call->arena, type, call->length)
            : (Column){type, call->length,
                       .integers = arena_resize(call->arena, NULL, 0, (call->length + 1) * sizeof(int64_t))};
    for (size_t i = 0; i < call->count; i++)
        inherit_missing(call, call->operands[i]);
    kernel->fill(call);
    clear_missing(call->arena, &call->result.column);
}

// As `column_get`, but quicker for text.
static inline void load_argument(Arena *arena, const Column *column, size_t row, Datum *argument) {
    if (column->type == TYPE_TEXT) {
        argument->missing = column_is_missing(column, row);
        argument->text = column_text(column, row);
    } else {
        *argument = column_get(arena, column, row);
    }
}

static void run_rows(RowFunction *function, KernelCall *call) {
    bool strict = op_info(call->expr->op)->flags & STRICT;
    Datum *args = NEW_ARRAY(call->arena, Datum, call->count);
    bool lacks_constant = false;
    size_t varying = 0; // the operands from here on are constants
    for (size_t i = 0; i < call->count; i++) {
        args[i] = kernel_constant(call, i);
        varying = call->operands[i]->mask ? i + 1 : varying;
        lacks_constant |= !call->operands[i]->mask && args[i].missing;
    }
    Column out = cells_with_room(call->arena, call->expr->type, call->length);
    call->text = (Text){call->arena};
    for (size_t row = 0; row < call->length; row++) {
        bool missing = lacks_constant;
        for (size_t i = 0; i < varying; i++) {
            load_argument(call->arena, &call->operands[i]->column, row & call->operands[i]->mask, &args[i]);
            missing |= args[i].missing;
        }
        call->row = row;
        call->text.length = 0;
        if (strict && missing)
            column_append(call->arena, &out, datum_missing(out.type));
        else
            cells_push(call->arena, &out, function(call, args));
    }
    call->result.column = out;
}

void kernel_run(const Kernel *kernel, KernelCall *call) {
    call->result.faults = NULL;
    inherit_faults(kernel, call);
    if (kernel->whole)
        call->result.column = kernel->whole(call);
    else if (kernel->fill && !(kernel->row && type_is_held_as_text(call->operands[0]->column.type)))
        run_fill(kernel, call);
    else
        run_rows(kernel->row, call);
}

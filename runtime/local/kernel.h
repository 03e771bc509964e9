// What computes an operation for a batch. Each family of ops.def has a file of these under kernels/.
#pragma once

#include "compiler/ir/ir.h"
#include "runtime/local/cells.h"
#include "runtime/local/workspace.h"

// Why a cell has no value. It is raised only if the cell is needed.
typedef struct Fault {
    const char *exception;
    const char *message;
} Fault;

extern const Fault integer_overflow;
extern const Fault decimal_overflow;

// Raises `fault`, and returns false.
bool fault_raise(Context *context, const Fault *fault);

// One call in a formula.
typedef struct KernelCall {
    Workspace *workspace;
    const Expr *expr;
    const Operand **operands;
    size_t count;
    void *state; // the kernel's own, for the whole run
    // The rest is about the current batch.
    Arena *arena;
    size_t length; // 1 if all operands are constants
    size_t row;    // the one that a `row` function is called for
    Text text;     // for a `row` function to build its result in; empty at each row
    Operand result;
} KernelCall;

typedef Datum RowFunction(KernelCall *call, const Datum *args);

// A kernel has one of `row`, `fill` and `whole`. If it has both of the first two, `fill` serves the calls
// whose first operand is not held as text. Any of them may record an error in the workspace's context.
typedef struct Kernel {
    // The value for one row. If the op is STRICT, no argument is missing.
    RowFunction *row;
    // Writes the values of a STRICT op's result, whose cells have a fixed width; only booleans start as
    // zeroes. The result is already missing where an operand is, and becomes so where it is given a NaN.
    void (*fill)(KernelCall *call);
    Column (*whole)(KernelCall *call);
    // Runs once, before the first batch, to set `state` from constant operands. A foreign resource goes in
    // memory from `workspace_hold`.
    void (*prepare)(KernelCall *call);
    // Whether a row needs that operand. If this is NULL, all rows need all operands.
    bool (*reaches)(const KernelCall *call, size_t operand, size_t row);
    // The operand to compute after the one that is `done`, or their count. No row reaches those between,
    // which become missing constants. If this is NULL, none is skipped.
    size_t (*next)(const KernelCall *call, size_t done);
} Kernel;

extern const Kernel logic_kernels[OP_COUNT];
extern const Kernel number_kernels[OP_COUNT];
extern const Kernel text_kernels[OP_COUNT];
extern const Kernel regex_kernels[OP_COUNT];
extern const Kernel time_kernels[OP_COUNT];
extern const Kernel list_kernels[OP_COUNT];

// NULL if no family has one.
const Kernel *kernel_of(Op op);
// Sets `call->result` from the operands.
void kernel_run(const Kernel *kernel, KernelCall *call);

// An operand's value in the first row, which for a constant is its only one. Its text lasts for the batch.
Datum kernel_constant(const KernelCall *call, size_t operand);
// What a `row` function has built in `call->text`, as its result.
static inline Datum kernel_text(const KernelCall *call) {
    return (Datum){.type = call->expr->type, .text = {call->text.bytes, call->text.length}};
}

// The result of a `row` function whose row cannot be computed.
Datum kernel_fail(KernelCall *call, const Fault *fault);
// For `fill` functions. A row that is missing already gets no fault.
void kernel_set_missing(KernelCall *call, size_t row);
void kernel_set_fault(KernelCall *call, size_t row, const Fault *fault);

// Loops for `fill` functions: each sets every cell of the result's `out` member to `formula`, in which `a`
// and `b` are cells of the operands' `in` member and `i` is the row.
#define FILL_UNARY(call, in, out, formula)                                                                   \
    do {                                                                                                     \
        const __auto_type cells_ = (call)->operands[0]->column.in;                                           \
        const __auto_type results_ = (call)->result.column.out;                                              \
        for (size_t i = 0, length_ = (call)->length; i < length_; i++) {                                     \
            const __auto_type a = cells_[i];                                                                 \
            results_[i] = (formula);                                                                         \
        }                                                                                                    \
    } while (0)

#define FILL_BINARY(call, in, out, formula)                                                                  \
    do {                                                                                                     \
        const Operand left_ = *(call)->operands[0];                                                          \
        const Operand right_ = *(call)->operands[1];                                                         \
        const __auto_type results_ = (call)->result.column.out;                                              \
        for (size_t i = 0, length_ = (call)->length; i < length_; i++) {                                     \
            const __auto_type a = left_.column.in[i & left_.mask];                                           \
            const __auto_type b = right_.column.in[i & right_.mask];                                         \
            results_[i] = (formula);                                                                         \
        }                                                                                                    \
    } while (0)

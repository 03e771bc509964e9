// numpy.linalg, in extended precision. An ill-conditioned matrix is refused, because NumPy's own answer for
// it is mostly LAPACK's rounding.
#include "compiler/pandas/compute/linalg.h"

#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/python/slots.h"

#include <float.h>
#include <math.h>

enum {
    MOST_SWEEPS = 60,
    MOST_UNKNOWNS = 200,
};

static const long double WORST_CONDITION = 1e8;

typedef struct Matrix {
    size_t height;
    size_t width;
    long double *cells; // column by column
    bool is_vector;
} Matrix;

static Matrix matrix_new(Vm *vm, size_t height, size_t width) {
    return (Matrix){height, width, NEW_ARRAY(vm->heap, long double, height *width)};
}

static long double *column_of(Matrix matrix, size_t column) {
    return matrix.cells + column * matrix.height;
}

static Matrix identity(Vm *vm, size_t size) {
    Matrix matrix = matrix_new(vm, size, size);
    for (size_t i = 0; i < size; i++)
        column_of(matrix, i)[i] = 1;
    return matrix;
}

static long double dot(const long double *a, const long double *b, size_t length) {
    long double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool fetch_matrix(Vm *vm, Value *value, Matrix *matrix) {
    const Frame *array =
        frame_call(vm, array_of(vm, value), "astype", VALUES(py_cstr(vm, "float64")), NO_KEYWORDS);
    Table table;
    if (!array || !frame_fetch(vm, array, array->columns, FETCH_VALUES, NULL, &table))
        return false;
    if (table.length == 0 || array->columns.count == 0 || array->columns.count > MOST_UNKNOWNS)
        return refuse(vm->context, "linear algebra on no cells, or on more than %d columns", MOST_UNKNOWNS);
    *matrix = matrix_new(vm, table.length, array->columns.count);
    matrix->is_vector = !frame_is_table(array);
    for (size_t column = 0; column < matrix->width; column++) {
        for (size_t row = 0; row < matrix->height; row++) {
            Datum cell = column_get(vm->heap, &table.columns[column], row);
            if (cell.missing || !isfinite(cell.real))
                return refuse(vm->context, "linear algebra on missing or infinite values");
            column_of(*matrix, column)[row] = cell.real;
        }
    }
    return true;
}

static bool fetch_square(Vm *vm, Value *value, Matrix *matrix) {
    if (!fetch_matrix(vm, value, matrix))
        return false;
    return (!matrix->is_vector && matrix->height == matrix->width) ||
           fail(vm->context, "ValueError", "Last 2 dimensions of the array must be square");
}

static Value *array_of_numbers(Vm *vm, const long double *numbers, size_t count) {
    Values values = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(vm->heap, values, py_float(vm, (double)numbers[i]));
    return frame_result(vm, array_of(vm, py_list(vm, values)));
}

static Value *array_of_matrix(Vm *vm, Matrix matrix) {
    Values columns = {0};
    for (size_t i = 0; i < matrix.width; i++)
        PUSH(vm->heap, columns, array_of_numbers(vm, column_of(matrix, i), matrix.height));
    return matrix.is_vector ? columns.items[0] : numpy_call(vm, "column_stack", VALUES(py_list(vm, columns)));
}

// A matrix is `scaled` times the transpose of `turns`. The columns of each are orthogonal, and those of
// `scaled` have the singular values for their lengths.
typedef struct Decomposition {
    Matrix scaled;
    Matrix turns;
    long double *singular;
} Decomposition;

static void rotate(Matrix matrix, size_t first, size_t second, long double tangent) {
    long double cosine = 1 / hypotl(1, tangent);
    long double *a = column_of(matrix, first);
    long double *b = column_of(matrix, second);
    for (size_t i = 0; i < matrix.height; i++) {
        long double turned = cosine * (a[i] - tangent * b[i]);
        b[i] = cosine * (b[i] + tangent * a[i]);
        a[i] = turned;
    }
}

// False if the two columns were orthogonal already.
static bool make_orthogonal(Decomposition *parts, size_t first, size_t second) {
    const long double *a = column_of(parts->scaled, first);
    const long double *b = column_of(parts->scaled, second);
    long double a_squared = dot(a, a, parts->scaled.height);
    long double b_squared = dot(b, b, parts->scaled.height);
    long double overlap = dot(a, b, parts->scaled.height);
    if (fabsl(overlap) <= DBL_EPSILON / 64 * sqrtl(a_squared * b_squared))
        return false;
    long double ratio = (b_squared - a_squared) / (2 * overlap);
    long double tangent = copysignl(1, ratio) / (fabsl(ratio) + hypotl(1, ratio));
    rotate(parts->scaled, first, second, tangent);
    rotate(parts->turns, first, second, tangent);
    return true;
}

// By Jacobi's one-sided rotations. It uses up `matrix`.
static bool decompose(Vm *vm, Matrix matrix, Decomposition *parts) {
    *parts =
        (Decomposition){matrix, identity(vm, matrix.width), NEW_ARRAY(vm->heap, long double, matrix.width)};
    bool has_turned = true;
    for (int sweep = 0; has_turned && sweep < MOST_SWEEPS; sweep++) {
        has_turned = false;
        for (size_t i = 0; i < matrix.width && context_may_continue(vm->context); i++) {
            for (size_t j = i + 1; j < matrix.width; j++)
                has_turned |= make_orthogonal(parts, i, j);
        }
    }
    long double least = INFINITY;
    long double most = 0;
    for (size_t i = 0; i < matrix.width; i++) {
        parts->singular[i] = sqrtl(dot(column_of(matrix, i), column_of(matrix, i), matrix.height));
        least = fminl(least, parts->singular[i]);
        most = fmaxl(most, parts->singular[i]);
    }
    if (has_turned || most >= least * WORST_CONDITION)
        refuse(vm->context, "linear algebra on a matrix whose columns are dependent, or nearly so");
    return !py_failed(vm);
}

// Leaves in `targets` what the solution does not explain.
static Matrix solve_for(Vm *vm, const Decomposition *parts, Matrix targets) {
    Matrix solution = matrix_new(vm, parts->scaled.width, targets.width);
    solution.is_vector = targets.is_vector;
    for (size_t k = 0; k < targets.width; k++) {
        long double *target = column_of(targets, k);
        for (size_t j = 0; j < solution.height; j++) {
            const long double *direction = column_of(parts->scaled, j);
            long double weight = dot(direction, target, targets.height) / powl(parts->singular[j], 2);
            for (size_t i = 0; i < solution.height; i++)
                column_of(solution, k)[i] += weight * column_of(parts->turns, j)[i];
            for (size_t i = 0; i < targets.height; i++)
                target[i] -= weight * direction[i];
        }
    }
    return solution;
}

static bool fetch_targets(Vm *vm, Value *value, Matrix matrix, Matrix *targets) {
    return fetch_matrix(vm, value, targets) &&
           (targets->height == matrix.height || fail(vm->context, "ValueError", "Incompatible dimensions"));
}

// `solve`, and with no `b`, `inv`.
static Value *solve(Vm *vm, const Call *call) {
    Matrix matrix;
    Matrix targets;
    Decomposition parts;
    if (!fetch_square(vm, arg_or_none(call, "a"), &matrix))
        return NULL;
    if (!arg_exists(call, "b"))
        targets = identity(vm, matrix.height);
    else if (!fetch_targets(vm, arg_or_none(call, "b"), matrix, &targets))
        return NULL;
    return decompose(vm, matrix, &parts) ? array_of_matrix(vm, solve_for(vm, &parts, targets)) : NULL;
}

static Value *least_squares(Vm *vm, const Call *call) {
    Matrix matrix;
    Matrix targets;
    Decomposition parts;
    if (!fetch_matrix(vm, arg_or_none(call, "a"), &matrix) ||
        !fetch_targets(vm, arg_or_none(call, "b"), matrix, &targets) || !decompose(vm, matrix, &parts))
        return NULL;
    if (matrix.is_vector)
        return py_raise(vm, "ValueError", "1-dimensional array given. Array must be two-dimensional");
    Value *solution = array_of_matrix(vm, solve_for(vm, &parts, targets));
    long double *residuals = NEW_ARRAY(vm->heap, long double, targets.width);
    for (size_t i = 0; i < targets.width; i++)
        residuals[i] = dot(column_of(targets, i), column_of(targets, i), targets.height);
    Value *rising = numpy_call(vm, "sort", VALUES(array_of_numbers(vm, parts.singular, matrix.width)));
    Values results =
        VALUES(solution, array_of_numbers(vm, residuals, matrix.height > matrix.width ? targets.width : 0),
               py_int(vm, (int64_t)matrix.width), numpy_call(vm, "flip", VALUES(rising)));
    return py_failed(vm) ? NULL : py_tuple(vm, results);
}

// Each power is scaled to length 1, which conditions them far better.
Value *fit_polynomial(Vm *vm, const Frame *x, const Frame *y, int64_t degree) {
    Matrix points;
    Matrix targets;
    Decomposition parts;
    if (degree < 0 || degree >= MOST_UNKNOWNS)
        return py_raise(vm, "ValueError", "expected deg from 0 to %d", MOST_UNKNOWNS - 1);
    if (!fetch_matrix(vm, (Value *)&x->base, &points) ||
        !fetch_targets(vm, (Value *)&y->base, points, &targets))
        return NULL;
    Matrix powers = matrix_new(vm, points.height, (size_t)degree + 1);
    long double *lengths = NEW_ARRAY(vm->heap, long double, powers.width);
    for (size_t j = 0; j < powers.width; j++) {
        long double *power = column_of(powers, j);
        for (size_t i = 0; i < powers.height; i++)
            power[i] = powl(points.cells[i], (long double)(powers.width - 1 - j));
        lengths[j] = sqrtl(dot(power, power, powers.height));
        for (size_t i = 0; i < powers.height && lengths[j] > 0; i++)
            power[i] /= lengths[j];
    }
    if (!decompose(vm, powers, &parts))
        return NULL;
    Matrix solution = solve_for(vm, &parts, targets);
    for (size_t j = 0; j < powers.width; j++)
        solution.cells[j] /= lengths[j];
    return array_of_matrix(vm, solution);
}

static Value *matrix_power(Vm *vm, const Call *call) {
    Matrix matrix;
    if (!fetch_square(vm, arg_or_none(call, "a"), &matrix))
        return NULL;
    if (arg_int(call, "n") < 1)
        return py_refuse(vm, "a matrix power below 1");
    Value *result = NULL;
    Value *square = frame_result(vm, array_of(vm, arg_or_none(call, "a")));
    for (int64_t left = arg_int(call, "n"); left && square; left /= 2) {
        // By way of a list, or the formulas would double in size each time.
        square = frame_result(vm, array_of(vm, py_call_method(vm, square, "tolist", NO_VALUES)));
        if (left % 2)
            result = result ? py_binary(vm, PY_MATMUL, result, square) : square;
        square = left > 1 ? py_binary(vm, PY_MATMUL, square, square) : square;
    }
    return py_failed(vm) ? NULL : result;
}

// The Euclidean length.
static Value *norm(Vm *vm, const Call *call) {
    Value *floats = py_call_method(vm, frame_result(vm, array_of(vm, arg_or_none(call, "x"))), "astype",
                                   VALUES(py_cstr(vm, "float64")));
    Value *squares = py_binary(vm, PY_MULTIPLY, floats, floats);
    return numpy_call(vm, "sqrt", VALUES(numpy_call(vm, "sum", VALUES(squares, arg_or_none(call, "axis")))));
}

static const Method linalg_members[] = {
    {"norm", "x, ord: refused = None, axis: int = None", norm},
    {"inv", "a", solve},
    {"solve", "a, b", solve},
    {"lstsq", "a, b, rcond: refused = None", least_squares},
    {"matrix_power", "a, n: int", matrix_power},
    {0},
};

const Module numpy_linalg_module = {"numpy.linalg", TABLES(linalg_members)};

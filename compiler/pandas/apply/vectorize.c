// `np.vectorize`: a function applied to the elements of arrays, position by position.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/core/invoke.h"

#include <math.h>

typedef struct Vectorized {
    Value base;
    Value *function;
    Value *dtype; // NULL if the first result decides
} Vectorized;

typedef struct VectorCall {
    const Arguments *arguments;
    Value *convert; // the class that every result is converted to, or NULL
} VectorCall;

static Value *next_argument(Value *given, Values cells, size_t *used) {
    return value_is_scalar(given) || py_is_dict(given) ? given : cells.items[(*used)++];
}

static Value *call_on_elements(Vm *vm, const Application *application, Values cells) {
    const VectorCall *call = application->user;
    Arguments elements = {0};
    size_t used = 0;
    for (size_t i = 0; i < call->arguments->positional.count; i++)
        PUSH(vm->heap, elements.positional,
             next_argument(call->arguments->positional.items[i], cells, &used));
    for (size_t i = 0; i < call->arguments->keywords.count; i++) {
        Keyword keyword = call->arguments->keywords.items[i];
        PUSH(vm->heap, elements.keywords,
             (Keyword){keyword.name, next_argument(keyword.value, cells, &used)});
    }
    Value *result = py_call_with(vm, application->function, &elements);
    if (result && py_is_none(result) && call->convert && py_class_of(call->convert) == &float_class)
        return py_float(vm, NAN);
    return call->convert ? py_call(vm, call->convert, VALUES(result)) : result;
}

static bool add_input(Vm *vm, Application *application, Value *value) {
    if (value_is_scalar(value) || py_is_dict(value))
        return true;
    if (as_frame(value) && !is_vector(value))
        return refuse(vm->context, "a vectorized function of a table");
    Frame *vector = vector_of(vm, value);
    if (!vector)
        return false;
    if (!application->frame)
        application->frame = vector;
    PUSH(vm->heap, application->inputs,
         frame_align_positions(vm, application->frame, vector, vector->columns.items[0]));
    return !py_failed(vm);
}

// NumPy calls the function on the first elements, and gives every result that one's type.
static bool find_conversion(Vm *vm, const Application *application, VectorCall *call) {
    Values rows = {0};
    if (!frame_label_values(vm, frame_limit(vm, application->frame, 0, 1), application->inputs, FETCH_ANSWER,
                            &rows))
        return false;
    if (rows.count == 0)
        return fail(vm->context, "ValueError",
                    "cannot call `vectorize` on size 0 inputs unless `otypes` is set");
    Values cells = application->inputs.count == 1 ? rows : items_of(rows.items[0]);
    Value *first = py_resolve(vm, call_on_elements(vm, application, cells));
    if (first && (py_is_number(first) || py_is_str(first)))
        call->convert = py_type_of(vm, first);
    return first != NULL;
}

static Value *vectorized_call(Vm *vm, Value *self, const Arguments *arguments) {
    const Vectorized *vectorized = (Vectorized *)self;
    VectorCall call = {arguments};
    Application application = {.function = vectorized->function, .call = call_on_elements, .user = &call};
    for (size_t i = 0; i < arguments->positional.count && !py_failed(vm); i++)
        add_input(vm, &application, arguments->positional.items[i]);
    for (size_t i = 0; i < arguments->keywords.count && !py_failed(vm); i++)
        add_input(vm, &application, arguments->keywords.items[i].value);
    if (py_failed(vm) || !application.frame)
        return py_failed(vm) ? NULL : py_call_with(vm, vectorized->function, arguments);
    if (!vectorized->dtype && !find_conversion(vm, &application, &call))
        return NULL;
    Frame *results = application_run(vm, &application);
    if (results && vectorized->dtype && py_class_of(vectorized->dtype) != &object_class)
        results = frame_call(vm, results, "astype", VALUES(vectorized->dtype), NO_KEYWORDS);
    return frame_result(vm, results ? frame_with(vm, results, &array_class, results->columns) : NULL);
}

static const Class vectorized_class = {"vectorize", "numpy", .call = vectorized_call};

static Value *vectorize(Vm *vm, const Call *call) {
    Values dtypes = arg_list(call, "otypes");
    if (dtypes.count > 1)
        return py_refuse(vm, "a vectorized function with several results");
    Vectorized *vectorized = NEW_VALUE(vm, Vectorized, &vectorized_class);
    vectorized->function = arg(call, "pyfunc");
    vectorized->dtype = dtypes.count ? dtypes.items[0] : NULL;
    return &vectorized->base;
}

const Method vectorize_functions[] = {
    {"vectorize",
     "pyfunc: callable, otypes: list = None, doc: ignored = None, excluded: refused = None, cache: ignored = "
     "False",
     vectorize},
    {0},
};

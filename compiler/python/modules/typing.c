// Modules that only describe code: typing, abc and collections.abc.
#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/modules.h"
#include "compiler/python/modules/records.h"

static Value *hint(Vm *vm, const Call *call) {
    return py_type_hint(vm, text_of(py_strf(vm, "typing.%s", call->method->name)));
}

static Value *type_variable(Vm *vm, const Call *call) {
    return py_type_hint(vm, text_of(py_strf(vm, "~%s", arg_str(call, "name").bytes)));
}

static Value *never(Vm *vm, const Call *call) {
    (void)call;
    return vm->false_value;
}

static Value *construct_dict(Vm *vm, Value *cls, const Arguments *arguments) {
    (void)cls;
    return py_call_with(vm, py_class(vm, &dict_class), arguments);
}

static Value *typed_dict(Vm *vm, const Call *call) {
    static const Class metaclass = {"type", NULL, &script_type_class, .call = construct_dict};
    static const Method methods[] = {
        {"__init_subclass__", "cls, total: ignored = True", member_none, METHOD_STATIC}, {0}};
    return library_class(vm, call, NO_VALUES, methods, &metaclass);
}

static Value *abstract_base(Vm *vm, const Call *call) {
    return library_class(vm, call, NO_VALUES, NULL, NULL);
}

#define HINT(name)                                                                                           \
    { #name, "", hint, METHOD_PROPERTY }

static const Method abstract_hints[] = {
    HINT(Callable),       HINT(Collection),
    HINT(Container),      HINT(Generator),
    HINT(Hashable),       HINT(Iterable),
    HINT(Iterator),       HINT(Mapping),
    HINT(MutableMapping), HINT(MutableSequence),
    HINT(Sequence),       HINT(Set),
    HINT(Sized),          {0},
};

static const Method typing_members[] = {
    HINT(Annotated),
    HINT(Any),
    HINT(AnyStr),
    HINT(BinaryIO),
    HINT(ClassVar),
    HINT(Counter),
    HINT(DefaultDict),
    HINT(Deque),
    HINT(Dict),
    HINT(Final),
    HINT(FrozenSet),
    HINT(Generic),
    HINT(IO),
    HINT(List),
    HINT(Literal),
    HINT(NoReturn),
    HINT(NotRequired),
    HINT(Optional),
    HINT(OrderedDict),
    HINT(Pattern),
    HINT(Protocol),
    HINT(Self),
    HINT(TextIO),
    HINT(Tuple),
    HINT(Type),
    HINT(TypeAlias),
    HINT(Union),
    {"TYPE_CHECKING", "", never, METHOD_PROPERTY},
    {"NamedTuple", "", namedtuple_base, METHOD_PROPERTY},
    {"TypedDict", "", typed_dict, METHOD_PROPERTY},
    {"TypeVar", "name: str, *constraints, **options", type_variable},
    {"cast", "type, value: lazy, /", member_identity},
    {"final", "value, /", member_identity},
    {"overload", "value, /", member_identity},
    {"override", "value, /", member_identity},
    {0},
};

static const Method abc_members[] = {
    {"ABC", "", abstract_base, METHOD_PROPERTY},
    {"abstractmethod", "value, /", member_identity},
    {0},
};

const Module typing_module = {"typing", TABLES(typing_members, abstract_hints)};
const Module abc_module = {"abc", TABLES(abc_members)};
const Module collections_abc_module = {"collections.abc", TABLES(abstract_hints)};

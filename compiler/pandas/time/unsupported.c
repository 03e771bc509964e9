// The parts of the family that are refused.
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/shapes.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static Col refused(Vm *vm, const char *what) {
    refuse(vm->context, "%s", what);
    return col_failed(vm);
}

const Method time_members[] = {{0}};
Value *time_result(Vm *vm, Col col) {
    return time_resolve(vm, col);
}
Value *time_binary(Vm *vm, Operator op, Value *left, Value *right) {
    return py_refuse(vm, "arithmetic on offsets");
}
bool time_read_text(Vm *vm, Str text, bool day_first, TimeText *read) {
    return refuse(vm->context, "reading a date");
}
bool time_parse_span(Vm *vm, Str text, int64_t *micros) {
    return refuse(vm->context, "reading a timedelta");
}
const char *time_unit_holding(int64_t nanos) {
    return NULL;
}
Col time_of_scalar(Vm *vm, Value *value) {
    return refused(vm, "reading a date");
}
Col time_member(Vm *vm, const Frame *frame, Col col, Str name, const Arguments *arguments) {
    return refused(vm, "a member of a time");
}
bool time_has_member(Dtype dtype, Str name, bool *is_property) {
    return false;
}
Col time_to_datetime(Vm *vm, const Frame *frame, Col col) {
    return refused(vm, "converting to datetimes");
}
Col time_to_timedelta(Vm *vm, const Frame *frame, Col col) {
    return refused(vm, "converting to timedeltas");
}
Col time_as_integer(Vm *vm, Col col) {
    return refused(vm, "converting times to integers");
}
Col time_format(Vm *vm, Col col, Str format) {
    return refused(vm, "formatting times");
}
bool time_span_of_value(Vm *vm, Value *value, int64_t *micros) {
    Frequency frequency;
    return frequency_of_value(vm, value, &frequency) &&
           (frequency_span(frequency, micros) || refuse(vm->context, "a span that is not fixed"));
}

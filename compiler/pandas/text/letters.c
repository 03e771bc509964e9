// Changing the case of text, and testing what kind of characters it has.
#include "compiler/base/unicode.h"
#include "compiler/pandas/text/accessor.h"

// Python's title case and Arrow's differ for these wherever they stand, and for "ß" at the start of a word.
#define UNUSUAL_LETTERS                                                                                      \
    "\\x{aa}\\x{ba}\\x{130}\\x{149}\\x{1c4}-\\x{1cc}\\x{1f0}-\\x{1f3}\\x{2b0}-\\x{2b8}"                      \
    "\\x{2c0}\\x{2c1}\\x{2e0}-\\x{2e4}\\x{37a}\\x{390}\\x{3a3}\\x{3b0}\\x{587}\\x{10d0}-\\x{10ff}"           \
    "\\x{1d2c}-\\x{1d6a}\\x{1d78}\\x{1d9b}-\\x{1dbf}\\x{1e96}-\\x{1e9a}\\x{1f50}\\x{1f52}"                   \
    "\\x{1f54}\\x{1f56}\\x{1f80}-\\x{1faf}\\x{1fb2}-\\x{1fb4}\\x{1fb6}\\x{1fb7}\\x{1fbc}"                    \
    "\\x{1fc2}-\\x{1fc4}\\x{1fc6}\\x{1fc7}\\x{1fcc}\\x{1fd2}\\x{1fd3}\\x{1fd6}\\x{1fd7}"                     \
    "\\x{1fe2}-\\x{1fe4}\\x{1fe6}\\x{1fe7}\\x{1ff2}-\\x{1ff4}\\x{1ff6}\\x{1ff7}\\x{1ffc}"                    \
    "\\x{2071}\\x{207f}\\x{2090}-\\x{209c}\\x{2c7c}\\x{2c7d}\\x{a69c}\\x{a69d}\\x{a770}"                     \
    "\\x{a7f2}-\\x{a7f4}\\x{a7f8}\\x{a7f9}\\x{ab5c}-\\x{ab5f}\\x{ab69}\\x{fb00}-\\x{fb17}"                   \
    "\\x{10780}-\\x{107ba}\\x{1e030}-\\x{1e06d}\\x{1f130}-\\x{1f189}"

enum {
    // No later character has a numeric value.
    LAST_NUMERAL = 0x2ffff
};

// `value`, as long as no text matches `unusual`.
static const Expr *unless_unusual(Vm *vm, const Call *call, const Expr *value, const char *unusual) {
    const Subject *subject = subject_of(call);
    if (!subject->as_python)
        return value;
    const Expr *offender = ir_only_if(vm->ir, text_matches(vm, subject->text, unusual), subject->text);
    return frame_check(
        vm, subject->base.frame, value, offender,
        (Complaint){NULL, "Python's special casing of {}", "use the method of the same name in .str"});
}

// The variant is true for `upper`.
static Value *change_case(Vm *vm, const Call *call) {
    const Subject *subject = subject_of(call);
    Op full = call->method->variant ? OP_FULL_UPPER : OP_FULL_LOWER;
    Op simple = call->method->variant ? OP_UPPER : OP_LOWER;
    return text_result(vm, call, ir_call(vm->ir, subject->as_python ? full : simple, EXPRS(subject->text)));
}

static Value *title(Vm *vm, const Call *call) {
    const Expr *titled = IR(vm->ir, TITLE, subject_of(call)->text);
    return text_result(vm, call,
                       unless_unusual(vm, call, titled, "[" UNUSUAL_LETTERS "]|(^|[^A-Za-zÀ-ÖØ-öø-ÿ])ß"));
}

static Value *swapcase(Vm *vm, const Call *call) {
    const Expr *swapped = IR(vm->ir, SWAP_CASE, subject_of(call)->text);
    return text_result(vm, call, unless_unusual(vm, call, swapped, "[ß" UNUSUAL_LETTERS "]"));
}

static Value *capitalize(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Subject *subject = subject_of(call);
    const Expr *one = ir_int(ir, 1);
    const Expr *first = IR(ir, UPPER, text_slice(ir, subject->text, NULL, one));
    const Expr *rest = subject->as_python ? text_slice(ir, IR(ir, FULL_LOWER, subject->text), one, NULL)
                                          : IR(ir, LOWER, text_slice(ir, subject->text, one, NULL));
    return text_result(vm, call,
                       unless_unusual(vm, call, IR(ir, CONCAT, first, rest), "^[ß" UNUSUAL_LETTERS "]"));
}

// Lowers the text, and then replaces the few small letters that fold further.
static Value *casefold(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Runes cased = runes_of_property(vm->heap, "Changes_When_Casemapped");
    Text from = {vm->heap};
    const Expr *dotted =
        IR(ir, REPLACE, subject_of(call)->text, ir_text(ir, STR("İ")), ir_text(ir, STR("i\u0307")));
    Exprs args = EXPRS(IR(ir, LOWER, dotted), NULL);
    for (size_t i = 0; i < cased.count; i++) {
        for (int32_t rune = cased.items[i].first; rune <= cased.items[i].last; rune++) {
            Text letter = {vm->heap};
            Text folded = {vm->heap};
            text_add_rune(&letter, rune);
            unicode_add_case(&folded, text_str(&letter), LETTERS_FOLDED);
            if (unicode_to_lower(rune) != rune || str_equal(text_str(&folded), text_str(&letter)))
                continue;
            text_add_rune(&from, rune);
            PUSH(vm->heap, args, ir_text(ir, text_str(&folded)));
        }
    }
    args.items[1] = ir_text(ir, text_str(&from));
    return text_result(vm, call, ir_call(ir, OP_TRANSLATE, args));
}

static Value *normalize(Vm *vm, const Call *call) {
    Str form = arg_str(call, "form");
    if (!names_include("NFC NFD NFKC NFKD", form))
        return py_raise(vm, "ValueError", "invalid normalization form");
    return text_result(vm, call, IR(vm->ir, NORMALIZE, subject_of(call)->text, ir_text(vm->ir, form)));
}

static Value *translate(Vm *vm, const Call *call) {
    Value *table = arg_or_none(call, "table");
    if (!py_is_dict(table))
        return py_refuse(vm, "translate with a %s is not supported", py_type_name(table));
    Text from = {vm->heap};
    Exprs args = EXPRS(subject_of(call)->text, NULL);
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(table, &cursor, &key, &value);) {
        if (!py_is_int(key) || int_of(key) < 0 || int_of(key) > LAST_RUNE)
            continue;
        Text replacement = {vm->heap};
        if (py_is_str(value))
            text_add_str(&replacement, text_of(value));
        else if (py_is_int(value) && int_of(value) >= 0 && int_of(value) <= LAST_RUNE)
            text_add_rune(&replacement, (int32_t)int_of(value));
        else if (!py_is_none(value))
            return py_raise(vm, "TypeError", "character mapping must return integer, None or str");
        text_add_rune(&from, (int32_t)int_of(key));
        PUSH(vm->heap, args, ir_text(vm->ir, text_str(&replacement)));
    }
    args.items[1] = ir_text(vm->ir, text_str(&from));
    return text_result(vm, call, ir_call(vm->ir, OP_TRANSLATE, args));
}

// The members of a set for Python's digits or numerals, which follow no Unicode category.
static const char *python_numerals(Vm *vm, TextTest test) {
    Text members = {vm->heap};
    for (int32_t rune = 0; rune <= LAST_NUMERAL; rune++) {
        if (test == TEXT_IS_DIGIT ? unicode_is_digit(rune) : unicode_is_numeric(rune))
            text_add_rune(&members, rune);
    }
    return text_str(&members).bytes;
}

// The variant is a TextTest.
static Value *has_only(Vm *vm, const Call *call) {
    static const char *const members[] = {
        [TEXT_IS_ALPHA] = "\\pL",           [TEXT_IS_DECIMAL] = "\\p{Nd}",
        [TEXT_IS_DIGIT] = "\\p{Nd}\\p{No}", [TEXT_IS_NUMERIC] = "\\pN",
        [TEXT_IS_ALNUM] = "\\pL\\pN",       [TEXT_IS_SPACE] = (WHITE_SPACE),
        [TEXT_IS_ASCII] = "[:ascii:]",      [TEXT_IS_PRINTABLE] = "\\pL\\pM\\pN\\pP\\pS ",
    };
    const Subject *subject = subject_of(call);
    TextTest test = (TextTest)call->method->variant;
    bool is_numeral = subject->as_python && (test == TEXT_IS_DIGIT || test == TEXT_IS_NUMERIC);
    const char *pattern =
        arena_printf(vm->heap, "^[%s]%c$", is_numeral ? python_numerals(vm, test) : members[test],
                     unicode_test(STR(""), test) ? '*' : '+');
    return text_result(vm, call, text_matches(vm, subject->text, pattern));
}

// Some character has the wanted case, and none has the wrong one. The variant is a TextTest.
static Value *is_in_case(Vm *vm, const Call *call) {
    const Subject *subject = subject_of(call);
    const char *lower = subject->as_python ? "\\p{Lowercase}" : LOWER_CHARACTERS;
    const char *upper = subject->as_python ? "\\p{Uppercase}" : UPPER_CHARACTERS;
    bool wants_lower = call->method->variant == TEXT_IS_LOWER;
    const char *wanted = arena_printf(vm->heap, "[%s]", wants_lower ? lower : upper);
    const char *wrong = arena_printf(vm->heap, "[%s\\p{Lt}]", wants_lower ? upper : lower);
    if (call->method->variant == TEXT_IS_TITLE) {
        const char *capital = arena_printf(vm->heap, "%s\\p{Lt}", upper);
        wanted = arena_printf(vm->heap, "[%s]", capital);
        wrong =
            arena_printf(vm->heap, "(^|[^%s%s])[%s]|[%s%s]%s", lower, capital, lower, lower, capital, wanted);
    }
    const Expr *has_wrong = text_matches(vm, subject->text, wrong);
    return text_result(vm, call,
                       IR(vm->ir, AND, text_matches(vm, subject->text, wanted), IR(vm->ir, NOT, has_wrong)));
}

const Method text_case_methods[] = {
    {"lower", "", change_case, OF_BOTH, false},
    {"upper", "", change_case, OF_BOTH, true},
    {"title", "", title, OF_BOTH},
    {"swapcase", "", swapcase, OF_BOTH},
    {"capitalize", "", capitalize, OF_BOTH},
    {"casefold", "", casefold, OF_BOTH},
    {"normalize", "form: str", normalize, OF_ACCESSOR},
    {"translate", "table", translate, OF_BOTH},
    {"isalpha", "", has_only, OF_BOTH, TEXT_IS_ALPHA},
    {"isdecimal", "", has_only, OF_BOTH, TEXT_IS_DECIMAL},
    {"isdigit", "", has_only, OF_BOTH, TEXT_IS_DIGIT},
    {"isnumeric", "", has_only, OF_BOTH, TEXT_IS_NUMERIC},
    {"isalnum", "", has_only, OF_BOTH, TEXT_IS_ALNUM},
    {"isspace", "", has_only, OF_BOTH, TEXT_IS_SPACE},
    {"isascii", "", has_only, OF_BOTH, TEXT_IS_ASCII},
    {"isprintable", "", has_only, OF_STR, TEXT_IS_PRINTABLE},
    {"islower", "", is_in_case, OF_BOTH, TEXT_IS_LOWER},
    {"isupper", "", is_in_case, OF_BOTH, TEXT_IS_UPPER},
    {"istitle", "", is_in_case, OF_BOTH, TEXT_IS_TITLE},
    {0},
};

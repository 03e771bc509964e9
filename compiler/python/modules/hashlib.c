// hashlib's digests, on OpenSSL.
#include "compiler/python/modules/modules.h"

#include <openssl/evp.h>

// It keeps what it was fed and no state of OpenSSL's, so there is nothing to release.
typedef struct Hash {
    Value base;
    const char *algorithm;
    Text fed;
} Hash;

static Value *feed(Vm *vm, Hash *hash, const Value *data) {
    if (py_is_str(data))
        return py_raise(vm, "TypeError", "Strings must be encoded before hashing");
    if (data->cls != &bytes_class)
        return py_raise(vm, "TypeError", "object supporting the buffer API required");
    text_add_str(&hash->fed, text_of(data));
    return vm->none;
}

static Value *update(Vm *vm, const Call *call) {
    return feed(vm, (Hash *)call->self, arg_or_none(call, "data"));
}

// The variant is true for hexadecimal.
static Value *digest(Vm *vm, const Call *call) {
    Hash *hash = (Hash *)call->self;
    Str fed = text_str(&hash->fed);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    size_t length = 0;
    if (!EVP_Q_digest(NULL, hash->algorithm, NULL, fed.bytes, fed.length, bytes, &length))
        return py_raise(vm, "ValueError", "unsupported hash type %s", hash->algorithm);
    if (!call->method->variant)
        return py_bytes(vm, (Str){(const char *)bytes, length});
    Text digits = {vm->heap};
    text_add_hex(&digits, (Str){(const char *)bytes, length});
    return py_text(vm, &digits);
}

static const Method hash_methods[] = {
    {"update", "data, /", update, METHOD_MUTATES},
    {"digest", "", digest},
    {"hexdigest", "", digest, 0, true},
    {0},
};

static const Class hash_class = {"HASH", "_hashlib", .methods = TABLES(hash_methods)};

static Value *start(Vm *vm, const Call *call) {
    Hash *hash = NEW_VALUE(vm, Hash, &hash_class);
    hash->algorithm = call->method->name;
    hash->fed = (Text){vm->heap};
    return !arg_given(call, "data") || feed(vm, hash, arg_or_none(call, "data")) ? &hash->base : NULL;
}

#define SIGNATURE "data = ..., *, usedforsecurity: ignored = True"

static const Method hashlib_members[] = {
    {"md5", SIGNATURE, start},
    {"sha1", SIGNATURE, start},
    {"sha224", SIGNATURE, start},
    {"sha256", SIGNATURE, start},
    {"sha384", SIGNATURE, start},
    {"sha512", SIGNATURE, start},
    {0},
};

const Module hashlib_module = {"hashlib", TABLES(hashlib_members)};

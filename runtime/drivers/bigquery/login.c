// Google's OAuth 2.0, for a service account's key, a user's refresh token or a ready access token. No message
// quotes any of them.
#include "runtime/drivers/bigquery/bigquery.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GOOGLE_TOKEN_URI "https://oauth2.googleapis.com/token"
#define SCOPE "https://www.googleapis.com/auth/bigquery"

enum {
    ASSERTION_SECONDS = 3600,
    MARGIN_SECONDS = 120, // before a token expires, at which it is renewed
    PATIENCE_SECONDS = 60,
    LONGEST_SIGNATURE = 1024,
};

#define bad_login(self, ...) fail((self)->base.context, "sqlalchemy.exc.ArgumentError", __VA_ARGS__)

const char *login_check_endpoint(BigQuery *self, const char *url, Arena *arena) {
    static const char *const safe[] = {"https://", "http://127.0.0.1:", "http://localhost:", "http://[::1]:"};
    const char *origin = http_origin(arena, url);
    for (size_t i = 0; origin && i < COUNT_OF(safe); i++) {
        if (str_starts_with(str_of(origin), str_of(safe[i])))
            return origin;
    }
    bad_login(self, "an endpoint for BigQuery must be an https:// URL, or an http:// one on this machine");
    return NULL;
}

// Where Google's libraries look, short of asking a metadata server.
static const char *default_path(Arena *arena) {
    const char *named = getenv("GOOGLE_APPLICATION_CREDENTIALS");
    const char *folder = getenv("CLOUDSDK_CONFIG");
    const char *home = getenv("HOME");
    if (named && *named)
        return named;
    const char *path = arena_printf(arena, "%s%s/application_default_credentials.json",
                                    folder ? folder
                                    : home ? home
                                           : "",
                                    folder ? "" : "/.config/gcloud");
    return access(path, F_OK) == 0 ? path : NULL;
}

// Sets `scratch`, to NULL if they are not JSON, and says where they are from.
static const char *load_credentials(BigQuery *self, Arena *arena) {
    const Url *url = self->base.url;
    const char *info = url_option(url, "credentials_info");
    const char *encoded = url_option(url, "credentials_base64");
    const char *path = url_option(url, "credentials_path");
    Str text = str_of(info ? info : "");
    if (info || encoded) {
        if (info || base64_read(arena, str_of(encoded), &text))
            self->scratch = json_loadb(text.bytes, text.length, 0, NULL);
        return "the credentials";
    }
    path = path ? path : default_path(arena);
    if (!path) {
        bad_login(self, "there are no credentials for BigQuery");
        context_hint(self->base.context,
                     "name a key file in GOOGLE_APPLICATION_CREDENTIALS or ?credentials_path=, "
                     "or run: gcloud auth application-default login");
        return NULL;
    }
    // A key is often put where its path belongs.
    const char *source = strpbrk(path, "{\n") ? "the credentials file, whose path looks like a key's text"
                                              : arena_printf(arena, "the credentials in %.200s", path);
    FILE *file = fopen(path, "rbe");
    if (!file) {
        bad_login(self, "cannot read %s: %s", source, strerror(errno));
        return NULL;
    }
    char mark[3];
    if (fread(mark, 1, sizeof mark, file) != sizeof mark || memcmp(mark, "\xEF\xBB\xBF", sizeof mark) != 0)
        rewind(file);
    self->scratch = json_loadf(file, 0, NULL);
    (void)fclose(file);
    return source;
}

static const char *credential(const BigQuery *self, const char *name, Arena *arena) {
    return str_copy(arena, json_text(json_object_get(self->scratch, name))).bytes;
}

static bool require(BigQuery *self, const char *source, const char *first, const char *second,
                    const char *third) {
    const char *const names[] = {first, second, third};
    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
        if (!json_string_length(json_object_get(self->scratch, names[i])))
            return bad_login(self, "%s have no \"%s\"", source, names[i]);
    }
    return true;
}

static bool read_credentials(BigQuery *self, const char *source, Arena *arena) {
    Login *login = &self->login;
    const char *type = credential(self, "type", arena);
    if (!json_is_object(self->scratch))
        return bad_login(self, "%s are not a JSON object, as the key file of a service account is", source);
    if (strcmp(type, "authorized_user") == 0) {
        Text form = {arena};
        text_add(&form, "grant_type=refresh_token");
        for (const char *const *name =
                 (const char *const[]){"client_id", "client_secret", "refresh_token", NULL};
             *name; name++)
            text_printf(&form, "&%s=%s", *name, http_escape(arena, str_of(credential(self, *name, arena))));
        login->refresh_form = text_str(&form).bytes;
        return require(self, source, "client_id", "client_secret", "refresh_token");
    }
    if (*type && strcmp(type, "service_account") != 0) {
        refuse(self->base.context, "credentials of the type \"%.40s\"", type);
        return context_hint(self->base.context, "give a service account's key, or ?access_token=TOKEN");
    }
    login->email = credential(self, "client_email", arena);
    login->key_id = credential(self, "private_key_id", arena);
    login->private_key = credential(self, "private_key", arena);
    return require(self, source, "client_email", "private_key", NULL);
}

bool login_prepare(BigQuery *self, Arena *arena) {
    Login *login = &self->login;
    const char *token = url_option(self->base.url, "access_token");
    if (token)
        return http_log_in(&self->http, &(HttpLogin){.token = token});
    const char *source = load_credentials(self, arena);
    if (!source || !read_credentials(self, source, arena))
        return false;
    const char *uri = credential(self, "token_uri", arena);
    login->token_uri = *uri ? uri : GOOGLE_TOKEN_URI;
    login->quota_project = credential(self, "quota_project_id", arena);
    if (!*self->project)
        self->project = login->email ? credential(self, "project_id", arena) : login->quota_project;
    return login_check_endpoint(self, login->token_uri, arena) && http_open(&login->http, self->base.context);
}

// RS256. Returns the signature's length, or 0. An empty passphrase keeps OpenSSL from prompting for one.
static size_t sign(const char *pem, Str text, unsigned char signature[LONGEST_SIGNATURE]) {
    size_t length = LONGEST_SIGNATURE;
    BIO *source = BIO_new_mem_buf(pem, -1);
    EVP_PKEY *key = source ? PEM_read_bio_PrivateKey(source, NULL, NULL, "") : NULL;
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    bool ok = key && digest && EVP_PKEY_base_id(key) == EVP_PKEY_RSA &&
              EVP_DigestSignInit(digest, NULL, EVP_sha256(), NULL, key) == 1 &&
              EVP_DigestSign(digest, signature, &length, (const unsigned char *)text.bytes, text.length) == 1;
    EVP_MD_CTX_free(digest);
    EVP_PKEY_free(key);
    BIO_free(source);
    ERR_clear_error();
    return ok ? length : 0;
}

static void add_base64url(Text *out, Str bytes) {
    size_t start = out->length;
    base64_add(out, bytes);
    while (out->bytes[out->length - 1] == '=')
        out->length--;
    for (char *at = out->bytes + start; at < out->bytes + out->length; at++)
        *at = (char)(*at == '+' ? '-' : *at == '/' ? '_' : *at);
}

// The request for a service account's token, which holds a signed JWT. NULL on failure.
static const char *signed_form(BigQuery *self, Arena *arena) {
    const Login *login = &self->login;
    long long now = time(NULL);
    Text jwt = {arena};
    add_base64url(&jwt, str_of(arena_printf(arena, "{\"alg\":\"RS256\",\"typ\":\"JWT\",\"kid\":%s}",
                                            json_quoted(arena, str_of(login->key_id)))));
    text_add_byte(&jwt, '.');
    add_base64url(
        &jwt, str_of(arena_printf(arena,
                                  "{\"iss\":%s,\"scope\":\"" SCOPE "\",\"aud\":\"" GOOGLE_TOKEN_URI
                                  "\",\"iat\":%lld,\"exp\":%lld}",
                                  json_quoted(arena, str_of(login->email)), now, now + ASSERTION_SECONDS)));
    unsigned char signature[LONGEST_SIGNATURE];
    size_t length = sign(login->private_key, text_str(&jwt), signature);
    if (!length) {
        bad_login(self, "the \"private_key\" of %s is not an RSA key in PEM", login->email);
        context_hint(self->base.context, strstr(login->private_key, "\\n")
                                             ? "its line breaks have become backslashes and n's"
                                             : "download the service account's key again");
        return NULL;
    }
    text_add_byte(&jwt, '.');
    add_base64url(&jwt, (Str){(const char *)signature, length});
    return arena_printf(arena,
                        "grant_type=urn%%3Aietf%%3Aparams%%3Aoauth%%3Agrant-type%%3Ajwt-bearer&assertion=%s",
                        text_str(&jwt).bytes);
}

bool login_can_renew(const BigQuery *self) {
    return self->login.token_uri;
}

bool login_renew(BigQuery *self, bool now, Arena *arena) {
    Login *login = &self->login;
    if (!login_can_renew(self) || (!now && time(NULL) < login->renew_at))
        return true;
    const char *form = login->refresh_form ? login->refresh_form : signed_form(self, arena);
    Http *http = &login->http;
    if (!form ||
        !http_send(http, &(HttpRequest){"POST", login->token_uri, {0}, str_of(form), true, PATIENCE_SECONDS},
                   arena))
        return false;
    const char *token = json_string_value(json_object_get(http->json, "access_token"));
    if (http->status != 200 || !token) {
        Str code = json_text(json_object_get(http->json, "error"));
        Str description = json_text(json_object_get(http->json, "error_description"));
        fail(self->base.context, OPERATIONAL_ERROR,
             "could not connect: %s gave no access token (HTTP status %ld) %.*s %.*s",
             http_origin(arena, login->token_uri), http->status, STR_ARGS(code), STR_ARGS(description));
        return context_hint(self->base.context,
                            "check that the credentials are current, and this machine's clock");
    }
    login->renew_at =
        time(NULL) + json_integer_value(json_object_get(http->json, "expires_in")) - MARGIN_SECONDS;
    return http_log_in(&self->http, &(HttpLogin){.token = token});
}

/*
 * One call from JavaScript: its arguments and its result. The first failure is thrown and sticks,
 * after which the readers give empty values, so a function checks once, before it acts.
 */
#ifndef ADDON_CALL_H
#define ADDON_CALL_H

#include <binding.h>
#include <node_api.h>

enum { MOST_ARGUMENTS = 5 };

struct call {
    napi_env env;
    struct addon *addon;
    napi_value make_error; /* (the name of a class, a message) => an error */
    napi_value arguments[MOST_ARGUMENTS];
    settle_str *blobs;
    bool has_failed;
};

void call_fini(struct call *call);

/* What JavaScript can call. NULL stands for undefined. */
typedef napi_value addon_fn(struct call *call);

/* Each of these throws unless all is well, and returns whether the call is still unharmed. */
bool call_check(struct call *call, napi_status status);
bool call_require(struct call *call, bool holds, const char *otherwise);
bool call_allocated(struct call *call, const void *memory);

/* Numbers, booleans and the bytes of a Uint8Array, which are borrowed for the call. */
int64_t call_integer(struct call *call, size_t index);
bool call_bool(struct call *call, size_t index);
settle_str call_bytes(struct call *call, size_t index);

/* The bytes of a Uint8Array that ends with its only NUL. */
const char *call_string(struct call *call, size_t index);

/* An array of Uint8Arrays: the JSON, and then its blobs. A call has at most one. */
struct binding_request call_request(struct call *call, size_t index);

/* Gives a reply's text as a string, or throws its failure. Either way it releases the text. */
napi_value call_reply(struct call *call, struct binding_reply reply);

napi_value call_give_number(struct call *call, int64_t number);
napi_value call_give_bool(struct call *call, bool value);
napi_value call_give_string(struct call *call, const char *text);

#endif

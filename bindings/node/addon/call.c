#include "call.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* While a worker is being stopped none of this works, and nobody is left to hear of it. */
static void
fail(struct call *call, settle_status status, const char *cause)
{
    const char *texts[] = {binding_error_class(status, NULL),
                           cause ? cause : settle_status_text(status)};
    napi_value strings[2], error;

    if (call->has_failed)
        return;
    call->has_failed = true;
    if (napi_create_string_utf8(call->env, texts[0], NAPI_AUTO_LENGTH, &strings[0]) == napi_ok &&
        napi_create_string_utf8(call->env, texts[1], NAPI_AUTO_LENGTH, &strings[1]) == napi_ok &&
        napi_call_function(call->env, call->make_error, call->make_error, 2, strings, &error) ==
            napi_ok)
        napi_throw(call->env, error);
}

bool
call_require(struct call *call, bool holds, const char *otherwise)
{
    if (!holds)
        fail(call, SETTLE_ERR_USAGE, otherwise);
    return holds && !call->has_failed;
}

bool
call_check(struct call *call, napi_status status)
{
    return call_require(call, status == napi_ok,
                        "a value has the wrong type, or is too large for JavaScript");
}

bool
call_allocated(struct call *call, const void *memory)
{
    if (!memory)
        fail(call, SETTLE_ERR_NOMEM, NULL);
    return memory && !call->has_failed;
}

int64_t
call_integer(struct call *call, size_t index)
{
    int64_t number = 0;

    call_check(call, napi_get_value_int64(call->env, call->arguments[index], &number));
    return number;
}

bool
call_bool(struct call *call, size_t index)
{
    bool value = false;

    call_check(call, napi_get_value_bool(call->env, call->arguments[index], &value));
    return value;
}

static settle_str
bytes_of(struct call *call, napi_value array)
{
    napi_typedarray_type type = napi_uint8_array;
    size_t size = 0;
    void *data = NULL;

    call_check(call, napi_get_typedarray_info(call->env, array, &type, &size, &data, NULL, NULL));
    if (!call_require(call, type == napi_uint8_array, "bytes must be a Uint8Array") || size == 0)
        return (settle_str){"", 0};
    return (settle_str){data, size};
}

settle_str
call_bytes(struct call *call, size_t index)
{
    return bytes_of(call, call->arguments[index]);
}

const char *
call_string(struct call *call, size_t index)
{
    settle_str bytes = call_bytes(call, index);
    bool is_string =
        bytes.size > 0 && memchr(bytes.data, '\0', bytes.size) == bytes.data + bytes.size - 1;

    return call_require(call, is_string, "a name or a path has a NUL character") ? bytes.data : "";
}

static settle_str
bytes_in(struct call *call, napi_value list, uint32_t index)
{
    napi_value array;

    if (!call_check(call, napi_get_element(call->env, list, index, &array)))
        return (settle_str){"", 0};
    return bytes_of(call, array);
}

struct binding_request
call_request(struct call *call, size_t index)
{
    napi_value list = call->arguments[index];
    struct binding_request request = {.json = bytes_in(call, list, 0)};
    uint32_t count = 0;

    if (!call_check(call, napi_get_array_length(call->env, list, &count)) || count <= 1)
        return request;
    assert(!call->blobs);
    request.blobs = call->blobs = calloc(count - 1, sizeof *call->blobs);
    for (uint32_t i = 1; call_allocated(call, call->blobs) && i < count; i++)
        call->blobs[request.blob_count++] = bytes_in(call, list, i);
    return request;
}

void
call_fini(struct call *call)
{
    free(call->blobs);
}

napi_value
call_reply(struct call *call, struct binding_reply reply)
{
    napi_value string = NULL;

    if (reply.status != SETTLE_OK)
        fail(call, reply.status, reply.text);
    else if (reply.text)
        call_check(call, napi_create_string_utf8(call->env, reply.text, reply.size, &string));
    free(reply.text);
    return string;
}

napi_value
call_give_number(struct call *call, int64_t number)
{
    napi_value value = NULL;

    call_check(call, napi_create_int64(call->env, number, &value));
    return value;
}

napi_value
call_give_bool(struct call *call, bool value)
{
    napi_value boolean = NULL;

    call_check(call, napi_get_boolean(call->env, value, &boolean));
    return boolean;
}

napi_value
call_give_string(struct call *call, const char *text)
{
    napi_value string = NULL;

    call_check(call, napi_create_string_utf8(call->env, text, NAPI_AUTO_LENGTH, &string));
    return string;
}

#include "serve/script.h"

#include "shell/print.h"

#include <stdlib.h>

bool
script_load(struct script *script, char *const *arguments, size_t count)
{
    /* No client retries a 410, so a script that is too short shows at once. */
    response_from_error(&script->past_the_last, 410,
                        "settle serve has no response left; give it more, or --repeat");
    response_from_error(&script->for_malformed, 400, "settle serve reads only plain HTTP/1.1");
    script->responses = must_have(calloc(count, sizeof *script->responses));
    script->count = count;
    for (size_t i = 0; i < count; i++)
        if (!response_from_argument(&script->responses[i], arguments[i], script->pace_ms > 0))
            return false;
    return true;
}

const struct response *
script_next(struct script *script)
{
    size_t index = script->request_count++;
    const struct response *response = &script->past_the_last;

    if (index < script->count || script->repeats)
        response = &script->responses[index % script->count];
    if (script->is_verbose) {
        print_format(stderr, "request %zu: %s", script->request_count, response->name);
        fputc('\n', stderr);
    }
    return response;
}

void
script_release(struct script *script)
{
    for (size_t i = 0; i < script->count; i++)
        response_release(&script->responses[i]);
    free(script->responses);
    response_release(&script->past_the_last);
    response_release(&script->for_malformed);
}

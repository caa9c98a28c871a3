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
    for (size_t i = 0; i < count; i++)
        if (!responses_add(&script->responses, arguments[i], script->pace_ms > 0))
            return false;
    return true;
}

const struct response *
script_next(struct script *script)
{
    size_t index = script->request_count++;
    const struct response *response = &script->past_the_last;

    if (index < script->responses.count || script->repeats)
        response = &script->responses.items[index % script->responses.count];
    if (script->is_verbose) {
        print_format(stderr, "request %zu: %s", script->request_count, response->name);
        fputc('\n', stderr);
    }
    return response;
}

void
script_release(struct script *script)
{
    for (size_t i = 0; i < script->responses.count; i++)
        response_release(&script->responses.items[i]);
    free(script->responses.items);
    response_release(&script->past_the_last);
    response_release(&script->for_malformed);
}

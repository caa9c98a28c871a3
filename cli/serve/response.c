#include "serve/response.h"

#include "serve/trace.h"
#include "shell/flags.h"
#include "shell/print.h"

#include <stdlib.h>

/* Where a fault strikes: after so many bytes (unit ':'), frames ('e') or percent ('%'). */
struct point {
    int64_t count;
    char unit;
};

static const char *
reason_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } reasons[] = {
        {200, "OK"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {402, "Payment Required"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {408, "Request Timeout"},
        {410, "Gone"},
        {413, "Content Too Large"},
        {429, "Too Many Requests"},
        {500, "Internal Server Error"},
        {502, "Bad Gateway"},
        {503, "Service Unavailable"},
        {504, "Gateway Timeout"},
        {529, "Overloaded"},
    };

    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].status == status)
            return reasons[i].phrase;
    return "Other Status";
}

/* Every body is chunked, as providers' streams are, so a client can tell a cut from an end. */
static void
put_status_and_headers(struct response *response, int status, const char *headers)
{
    fprintf(text_open(&response->wire), "HTTP/1.1 %d %s\r\n%sTransfer-Encoding: chunked\r\n\r\n",
            status, reason_phrase(status), headers);
    response->body_offset = text_str(&response->wire).size;
}

static void
put_chunk(struct response *response, settle_str piece)
{
    if (piece.size == 0)
        return;
    fprintf(response->wire.file, "%zx\r\n", piece.size);
    fwrite(piece.data, 1, piece.size, response->wire.file);
    fputs("\r\n", response->wire.file);
}

static void
put_pause(struct response *response)
{
    response->pauses = array_grow(response->pauses, response->pause_count, sizeof(size_t));
    response->pauses[response->pause_count++] = text_str(&response->wire).size;
}

static void
put_end(struct response *response, int status)
{
    if (response->ending == ENDING_WHOLE)
        fputs("0\r\n\r\n", response->wire.file);
    response->size = text_str(&response->wire).size;
    if (status == 204 || status == 304) /* RFC 9112, section 6.3: these have no body */
        response->size = response->body_offset;
}

static void
put_error(struct response *response, int status, const char *message, const char *retry_after)
{
    struct text headers, body;

    fputs("Content-Type: application/json\r\n", text_open(&headers));
    if (retry_after)
        fprintf(headers.file, "Retry-After: %s\r\n", retry_after);
    fprintf(text_open(&body), "{\"type\":\"error\",\"error\":{\"message\":\"%s\"}}\n", message);
    put_status_and_headers(response, status, text_str(&headers).data);
    put_chunk(response, text_str(&body));
    put_end(response, status);
    text_close(&headers);
    text_close(&body);
}

void
response_from_error(struct response *response, int status, const char *message)
{
    *response = (struct response){.name = message};
    put_error(response, status, message, NULL);
}

static bool
put_status(struct response *response, const char *fields)
{
    int64_t status, seconds;
    const char *rest = parse_count(fields, &status);
    const char *retry_after = rest && *rest == ':' ? rest + 1 : NULL;

    if (retry_after)
        rest = parse_count(retry_after, &seconds);
    if (!rest || *rest != '\0' || status < 200 || status > 599)
        return complain("%s is not status:CODE or status:CODE:SECONDS, with a code from 200 to 599",
                        response->name);
    put_error(response, (int)status, reason_phrase((int)status), retry_after);
    return true;
}

static size_t
size_up_to(const struct trace *trace, struct point point)
{
    size_t count = (size_t)point.count, size = trace->body.size;

    if (point.unit == 'e')
        return trace_frames_size(trace, count);
    if (point.unit == '%')
        return (size_t)((uint64_t)size * count / 100);
    return count < size ? count : size;
}

static void
put_body(struct response *response, struct trace *trace, size_t size, bool is_paced)
{
    settle_str body = text_str(&trace->body);
    size_t start = 0;

    for (size_t i = 1; is_paced && trace_frames_size(trace, i) < size; i++) {
        put_chunk(response, str_slice(body, start, trace_frames_size(trace, i)));
        put_pause(response);
        start = trace_frames_size(trace, i);
    }
    put_chunk(response, str_slice(body, start, size));
}

static bool
put_trace(struct response *response, const char *path, struct point point, bool is_paced)
{
    struct trace trace;
    bool is_loaded = trace_load(&trace, path);

    if (is_loaded) {
        put_status_and_headers(response, trace.status, text_str(&trace.headers).data);
        put_body(response, &trace, size_up_to(&trace, point), is_paced);
        put_end(response, trace.status);
    }
    trace_release(&trace);
    return is_loaded;
}

static bool
put_broken_trace(struct response *response, const char *fields, bool is_paced)
{
    struct point point = {0};
    const char *rest = parse_count(fields, &point.count);

    if (rest) {
        point.unit = *rest;
        rest += *rest == 'e' || (*rest == '%' && point.count <= 100);
    }
    if (!rest || *rest != ':')
        return complain("%s is not FAULT:POINT:TRACE, with a point such as 512, 3e or 50%%",
                        response->name);
    return put_trace(response, rest + 1, point, is_paced);
}

static const char *
after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool
response_from_argument(struct response *response, const char *argument, bool is_paced)
{
    static const char *const prefixes[] = {
        [ENDING_CUT] = "cut:", [ENDING_RESET] = "reset:", [ENDING_STALL] = "stall:"};
    const char *fields = after_prefix(argument, "status:");

    *response = (struct response){.name = argument};
    if (fields)
        return put_status(response, fields);
    for (enum ending ending = ENDING_CUT; ending <= ENDING_STALL; ending++) {
        fields = after_prefix(argument, prefixes[ending]);
        if (fields) {
            response->ending = ending;
            return put_broken_trace(response, fields, is_paced);
        }
    }
    return put_trace(response, argument, (struct point){100, '%'}, is_paced);
}

void
response_release(struct response *response)
{
    text_close(&response->wire);
    free(response->pauses);
}

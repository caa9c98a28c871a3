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

/* What an argument asks for each response in its file. */
struct order {
    settle_str fault; /* the argument's words before its file */
    const char *path;
    enum ending ending;
    struct point point;
    bool is_paced;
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
put_status_and_headers(struct response *response, int status, settle_str headers)
{
    char start[sizeof "HTTP/1.1 -2147483648 "];

    snprintf(start, sizeof start, "HTTP/1.1 %d ", status);
    bytes_add_text(&response->wire, start);
    bytes_add_text(&response->wire, reason_phrase(status));
    bytes_add_text(&response->wire, "\r\n");
    bytes_add(&response->wire, headers);
    bytes_add_text(&response->wire, "Transfer-Encoding: chunked\r\n\r\n");
    response->body_offset = response->wire.size;
}

static void
put_chunk(struct response *response, settle_str piece)
{
    char size_line[sizeof "ffffffffffffffff\r\n"];

    if (piece.size == 0)
        return;
    snprintf(size_line, sizeof size_line, "%zx\r\n", piece.size);
    bytes_add_text(&response->wire, size_line);
    bytes_add(&response->wire, piece);
    bytes_add_text(&response->wire, "\r\n");
}

static void
put_pause(struct response *response)
{
    response->pauses = array_grow(response->pauses, response->pause_count, sizeof(size_t));
    response->pauses[response->pause_count++] = response->wire.size;
}

static void
put_end(struct response *response, int status)
{
    if (response->ending == ENDING_WHOLE)
        bytes_add_text(&response->wire, "0\r\n\r\n");
    response->size = response->wire.size;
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
    put_status_and_headers(response, status, text_str(&headers));
    put_chunk(response, text_str(&body));
    put_end(response, status);
    text_close(&headers);
    text_close(&body);
}

void
response_from_error(struct response *response, int status, const char *message)
{
    *response = (struct response){.name = str_copy(str_from(message))};
    put_error(response, status, message, NULL);
}

static struct response *
add_response(struct responses *responses, settle_str name)
{
    responses->items = array_grow(responses->items, responses->count, sizeof *responses->items);
    responses->items[responses->count] = (struct response){.name = str_copy(name)};
    return &responses->items[responses->count++];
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
put_body(struct response *response, const struct trace *trace, size_t size, bool is_paced)
{
    settle_str body = bytes_str(&trace->body);
    size_t start = 0;

    for (size_t i = 1; is_paced && trace_frames_size(trace, i) < size; i++) {
        put_chunk(response, str_slice(body, start, trace_frames_size(trace, i)));
        put_pause(response);
        start = trace_frames_size(trace, i);
    }
    put_chunk(response, str_slice(body, start, size));
}

static void
add_trace(struct responses *responses, const struct order *order, struct trace *trace)
{
    struct bytes name = {0};
    struct response *response;

    bytes_add(&name, order->fault);
    bytes_add(&name, text_str(&trace->name));
    response = add_response(responses, bytes_str(&name));
    bytes_release(&name);
    response->ending = order->ending;
    put_status_and_headers(response, trace->status, bytes_str(&trace->headers));
    put_body(response, trace, size_up_to(trace, order->point), order->is_paced);
    put_end(response, trace->status);
}

static bool
add_file(struct responses *responses, const struct order *order)
{
    struct recorded_file file;
    bool is_loaded = recorded_file_open(&file, order->path, 0);

    while (is_loaded && recording_has_more(file.recording)) {
        struct trace trace;

        is_loaded = trace_load(&trace, &file);
        if (is_loaded)
            add_trace(responses, order, &trace);
        trace_release(&trace);
    }
    recorded_file_close(&file);
    return is_loaded;
}

static bool
read_fault(struct order *order, const char *argument, const char *fields)
{
    const char *rest = parse_count(fields, &order->point.count);

    if (rest) {
        order->point.unit = *rest;
        rest += *rest == 'e' || (*rest == '%' && order->point.count <= 100);
    }
    if (!rest || *rest != ':')
        return complain("%s is not FAULT:POINT:TRACE, with a point such as 512, 3e or 50%%",
                        argument);
    order->path = rest + 1;
    order->fault.size = (size_t)(order->path - argument);
    return true;
}

static const char *
after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool
responses_add(struct responses *responses, const char *argument, bool is_paced)
{
    static const char *const prefixes[] = {
        [ENDING_CUT] = "cut:", [ENDING_RESET] = "reset:", [ENDING_STALL] = "stall:"};
    const char *fields = after_prefix(argument, "status:");
    struct order order = {{argument, 0}, argument, ENDING_WHOLE, {100, '%'}, is_paced};

    if (fields)
        return put_status(add_response(responses, str_from(argument)), fields);
    for (enum ending ending = ENDING_CUT; ending <= ENDING_STALL; ending++) {
        fields = after_prefix(argument, prefixes[ending]);
        if (fields) {
            order.ending = ending;
            return read_fault(&order, argument, fields) && add_file(responses, &order);
        }
    }
    return add_file(responses, &order);
}

void
response_release(struct response *response)
{
    free(response->name);
    bytes_release(&response->wire);
    free(response->pauses);
}

#include "recorded/archive.h"

#include "recorded/unpack.h"

/* The first of these members that is there, since each recorder has its own names. */
static const struct node *
any_of(const struct node *map, const char *const *keys)
{
    const struct node *member = NULL;

    while (!member && *keys)
        member = node_get(map, *keys++);
    return member;
}

#define ANY_OF(map, ...) any_of(map, WORD_LIST(__VA_ARGS__))

bool
archive_is_in(const struct tree *tree)
{
    const struct node *root = node_first(&tree->documents);

    return node_is(node_get(root, "log"), NODE_MAP) ||
           node_is(ANY_OF(root, "interactions", "http_interactions"), NODE_LIST);
}

static void
enter(struct archive *archive, const struct node *document)
{
    const struct node *entries = ANY_OF(document, "interactions", "http_interactions", "requests");

    archive->document = document;
    archive->entry = node_first(entries ? entries : node_get(node_get(document, "log"), "entries"));
    archive->response = node_first(node_get(document, "responses"));
    if (node_get(document, "when")) /* httpmock has a document for each. */
        archive->entry = document;
}

struct archive
archive_open(const struct tree *tree, uint64_t allowance)
{
    struct archive archive = {.allowance = allowance};

    enter(&archive, node_first(&tree->documents));
    return archive;
}

typedef void header_fn(struct exchange *exchange, settle_str name, settle_str value);

/* They are a list of names and values, or a map from names to a value or to a list of values. */
static void
read_headers(const struct node *headers, header_fn *fn, struct exchange *exchange)
{
    for (const struct node *header = node_first(headers); header; header = header->next) {
        if (header->kind == NODE_MAP)
            fn(exchange, node_text(node_get(header, "name")), node_text(node_get(header, "value")));
        else if (header->kind != NODE_LIST)
            fn(exchange, header->key, node_text(header));
        else
            for (const struct node *value = header->first; value; value = value->next)
                fn(exchange, header->key, node_text(value));
    }
}

static void
add_secret(struct exchange *exchange, settle_str name, settle_str value)
{
    secrets_add_header(&exchange->secrets, name, value);
}

/* Some serialisers of vcrpy keep JSON as YAML, and a stream as a list of its frames' data. */
static void
read_parsed_body(const struct node *parsed, bool is_stream, struct bytes *out,
                 struct problem *problem)
{
    bool is_written = true;

    if (parsed->kind != NODE_LIST || !is_stream)
        is_written = node_write_json(parsed, KEYS_AS_THEY_ARE, out);
    else
        for (const struct node *data = parsed->first; data && is_written; data = data->next) {
            bytes_add_text(out, "data: ");
            if (data->kind == NODE_STRING)
                bytes_add(out, data->text);
            else
                is_written = node_write_json(data, KEYS_AS_THEY_ARE, out);
            bytes_add_text(out, "\n\n");
        }
    if (!is_written)
        problem_note_limit(problem, "its parsed body is nested past the limit of 127 levels");
}

/* Returns whether the recorder saved one, even an empty one. */
static bool
read_body(const struct node *message, bool is_stream, struct bytes *out, struct problem *problem)
{
    const struct node *body = ANY_OF(message, "body", "content", "postData", "body_base64");
    const struct node *parsed =
        node_get(node_get(message, "parsed_body") ? message : body, "parsed_body");
    const struct node *text =
        node_is(body, NODE_MAP) ? ANY_OF(body, "base64_string", "string", "text") : body;

    if (parsed) {
        read_parsed_body(parsed, is_stream, out, problem);
        return true;
    }
    bytes_add(out, node_text(text));
    if (out->size > 0 &&
        (text->kind == NODE_BASE64 || str_holds_any(text->key, WORD_LIST("base64")) ||
         str_spells(node_text(node_get(body, "encoding")), "base64")))
        unpack_base64(out, problem);
    /* A browser that has lost a body still gives its size. */
    return out->size > 0 || (text && !node_get(body, "size")) ||
           (text && str_spells(node_text(node_get(body, "size")), "0"));
}

/* What Chrome saves of a stream, in place of its text. */
static void
read_saved_frames(const struct node *frames, struct bytes *out)
{
    for (const struct node *frame = node_first(frames); frame; frame = frame->next) {
        settle_str data = node_text(node_get(frame, "data"));

        if (data.size == 0)
            continue;
        bytes_add_text(out, "event: ");
        bytes_add(out, node_text(node_get(frame, "eventName")));
        while (data.size > 0) {
            bytes_add_text(out, "\ndata: ");
            bytes_add(out, str_take_until(&data, "\n"));
        }
        bytes_add_text(out, "\n\n");
    }
}

static int
read_status(const struct node *response)
{
    const struct node *status = ANY_OF(response, "code", "status_code", "status");
    settle_str digits = node_text(node_is(status, NODE_MAP) ? node_get(status, "code") : status);

    if (str_span(digits, "0123456789") != 3)
        return 0;
    return 100 * (digits.data[0] - '0') + 10 * (digits.data[1] - '0') + digits.data[2] - '0';
}

/* Recorders keep the header of an encoding that they have undone, so the bytes decide. */
static void
undo_encoding(struct archive *archive, struct exchange *exchange)
{
    settle_str body = bytes_str(&exchange->body);
    settle_str encoding = exchange_header(exchange, "content-encoding");
    bool is_packed = false;

    for (size_t i = 0; i < body.size && i < 64; i++)
        is_packed |= (unsigned char)body.data[i] < '\t' || (unsigned char)body.data[i] > 0xf4;
    if (str_begins(body, GZIP_START) ||
        (str_is_any(encoding, WORD_LIST("deflate")) && str_begins(body, "x")))
        unpack_gzip(&exchange->body, &archive->allowance, &exchange->problem);
    else if (is_packed && str_is_any(encoding, WORD_LIST("br", "zstd", "deflate")) &&
             !str_begins(body, "{") && body.data[0] != '\0')
        problem_note(&exchange->problem, "its body is compressed, and not with gzip; have the "
                                         "recorder decode responses");
}

static void
read_response(struct archive *archive, const struct node *entry, const struct node *response,
              struct exchange *exchange)
{
    const struct node *type = node_get(node_get(response, "content"), "mimeType");
    bool is_stream, has_body;

    exchange->status = read_status(response);
    read_headers(ANY_OF(response, "headers", "header"), exchange_add_header, exchange);
    if (type && exchange_header(exchange, "content-type").size == 0)
        exchange_add_header(exchange, str_from("Content-Type"), node_text(type));
    is_stream =
        str_begins_any(exchange_header(exchange, "content-type"), WORD_LIST("text/event-stream"));
    has_body = read_body(response, is_stream, &exchange->body, &exchange->problem);
    if (exchange->body.size == 0)
        read_saved_frames(node_get(entry, "_eventSourceMessages"), &exchange->body);
    if (exchange->status < 200)
        problem_note(&exchange->problem, "its response has no status: the request failed, or the "
                                         "file is cut short");
    if (exchange->status < 300 && !has_body && exchange->body.size == 0)
        problem_note(&exchange->problem, "its response was saved without its body");
    undo_encoding(archive, exchange);
}

static void
read_request(const struct node *request, struct exchange *exchange)
{
    struct problem of_no_account = {0};

    secrets_add_url(&exchange->secrets, exchange->url);
    read_headers(ANY_OF(request, "headers", "header"), add_secret, exchange);
    read_headers(ANY_OF(request, "queryString", "query_param"), add_secret, exchange);
    read_headers(node_get(request, "cookies"), add_secret, exchange);
    read_body(request, false, &exchange->request_body, &of_no_account);
}

/* YAML that is cut between lines, or inside a block of text, is still YAML. */
static bool
is_cut(const struct archive *archive, const struct node *entry, const struct node *response)
{
    if (entry->next && entry != archive->document)
        return false;
    return !response ||
           (node_get(archive->document, "http_interactions") && !node_get(entry, "recorded_at") &&
            !node_get(archive->document, "recorded_with"));
}

bool
archive_next(struct archive *archive, struct exchange *exchange)
{
    const struct node *entry, *request, *response;

    while (!archive->entry && archive->document && archive->document->next)
        enter(archive, archive->document->next);
    entry = archive->entry;
    if (!entry)
        return false;
    request = archive->response ? entry : ANY_OF(entry, "request", "when");
    response = archive->response ? archive->response : ANY_OF(entry, "response", "then");
    archive->entry = entry == archive->document ? NULL : entry->next;
    archive->response = archive->response ? archive->response->next : NULL;

    exchange->method = node_text(node_get(request, "method"));
    exchange->url = node_text(ANY_OF(request, "url", "uri", "path"));
    exchange->is_cut = is_cut(archive, entry, response);
    if (exchange->is_cut) {
        problem_note(&exchange->problem, "the file is cut short inside this entry");
    } else if (exchange_may_be_model_call(exchange)) {
        read_request(request, exchange);
        read_response(archive, entry, response, exchange);
    }
    return true;
}

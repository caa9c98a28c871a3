#include "classify/error.h"

#include "base/utf8.h"
#include "classify/plain.h"
#include "classify/wait.h"

enum { MOST_WORDS_BYTES = 32 << 10, MOST_TITLE_BYTES = 200 };

/* Some gateways put an error of nothing but nulls, zeros and empty strings in every frame. */
static bool
reports_something(struct json *value)
{
    JSON_EACH (item, value)
        if (reports_something(item))
            return true;
    JSON_EACH_MEMBER (key, value)
        if (reports_something(key + 1))
            return true;
    return json_has_text(value) || json_has_type(value, JSON_TRUE) ||
           (json_has_type(value, JSON_NUMBER) && json_count(value) != 0);
}

struct json *
error_in_frame(struct json *frame)
{
    JSON_EACH_MEMBER (key, frame) {
        struct json *value = key + 1, *inner;

        if (json_spells(key, STR("error")) && reports_something(value))
            return value;
        if (json_spells(key, STR("type")) && json_is(value, "error"))
            return reports_something(json_get(frame, "error")) ? json_get(frame, "error") : frame;
        if (json_spells(key, STR("base_resp")) && json_count(json_get(value, "status_code")) > 0)
            return value; /* MiniMax */
        if (json_spells(key, STR("choices")))
            value = json_first(value, JSON_ARRAY); /* Together, OpenRouter */
        else if (!json_spells(key, STR("response")) && !json_spells(key, STR("x_groq")))
            continue;
        inner = json_get(value, "error");
        if (reports_something(inner))
            return inner;
    }
    return json_is(json_get(frame, "object"), "error") ? frame : NULL; /* older vLLM */
}

static void
lower(struct buf *text)
{
    for (size_t i = 0; i < text->size; i++)
        text->data[i] = to_lower(text->data[i]);
}

static void
add_words(struct buf *words, struct json *value)
{
    if (words->size > MOST_WORDS_BYTES)
        return;
    if (json_has_text(value)) {
        json_add_decoded(words, value);
        buf_add_char(words, '\n');
    }
    JSON_EACH (item, value)
        add_words(words, item);
    /* What the model or the user wrote is no evidence. */
    JSON_EACH_MEMBER (key, value) {
        if (json_is(key, "retryDelay"))
            buf_add_text(words, "retryDelay: ");
        if (!json_is_any(key, NAMES("failed_generation", "input", "previous_errors", "param")))
            add_words(words, key + 1);
    }
}

static struct json *
first_text(struct json *object, const char *const *pointers)
{
    for (; *pointers; pointers++)
        if (json_has_text(json_find(object, *pointers)))
            return json_find(object, *pointers);
    return NULL;
}

/* LiteLLM and Azure write it as a string. */
static int
status_in_body(struct json *object)
{
    static const char *const names[] = {"code", "status_code", "http_status_code", "status"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct json *value = json_get(object, names[i]);
        settle_str digits = json_has_type(value, JSON_STRING) ? json_body(value) : json_raw(value);
        int64_t status = str_take_number(&digits);

        if (status >= 400 && status <= 599 && digits.size == 0)
            return (int)status;
    }
    return 0;
}

/* A fault's message is a C string, which a NUL would cut short. */
static const char *
copy_message(struct arena *arena, settle_str text)
{
    struct buf message = {0};

    for (const char *nul; (nul = memchr(text.data, '\0', text.size)) != NULL;) {
        utf8_add_mended(&message, str_between(text.data, nul));
        buf_add_text(&message, UTF8_REPLACEMENT);
        text = str_between(nul + 1, text.data + text.size);
    }
    utf8_add_mended(&message, text);
    return arena_adopt(arena, &message).data;
}

static settle_str
read_message(struct json *error, struct json *more, struct arena *arena)
{
    struct json *words = first_text(error, NAMES("", "/message", "/Message", "/detail",
                                                 "/status_msg", "/msg", "/detail/message"));
    struct buf message = {0};

    json_add_public_text(&message, words ? words : error);
    if (json_has_text(more)) {
        buf_add_text(&message, ": ");
        json_add_decoded(&message, more);
    }
    return arena_adopt(arena, &message);
}

static void
classify(struct buf *words, struct buf *type, struct error_evidence evidence, struct arena *arena,
         struct fault *fault)
{
    struct buf plain = {0};

    if (type->size == 0)
        buf_add(type, evidence.request->error_name);
    if (*fault->view.code == '\0')
        fault->view.code = copy_message(arena, evidence.request->error_name);
    plain_add(&plain, buf_str(words));
    plain_add(&plain, str_of(fault->param));
    lower(words);
    lower(type);
    evidence.plain = plain.failed ? STR("") : buf_str(&plain);
    evidence.words = str_prefix(buf_str(words), MOST_WORDS_BYTES);
    evidence.type = buf_str(type);
    if (fault->view.wait_ms == SETTLE_UNREPORTED)
        fault->view.wait_ms = wait_in_words(evidence.words);
    classify_error(&evidence, fault);
    if (fault->view.kind == SETTLE_FAULT_FILTERED)
        fault->view.stop = SETTLE_STOP_REFUSAL;
    arena->failed |= words->failed || type->failed || plain.failed;
    buf_fini(&plain);
    buf_fini(words);
    buf_fini(type);
}

static int
failing_status(const struct fault *fault)
{
    return fault->view.status >= 300 ? fault->view.status : 0;
}

/* Older llama.cpp gives its numbers only as members. */
static struct figures
figures_in_members(struct json *fields)
{
    return (struct figures){.window = MAX(json_count(json_get(fields, "n_ctx")), 0),
                            .total = MAX(json_count(json_get(fields, "n_prompt_tokens")), 0)};
}

/* OpenAI has a member for it. FastAPI gives a list of steps, and Google a field's violation. */
static const char *
read_param(struct json *fields, struct arena *arena)
{
    struct json *steps = json_find(fields, "/detail/0/loc");
    struct buf path = {0};

    json_add_decoded(&path,
                     first_text(fields, NAMES("/param", "/details/0/fieldViolations/0/field")));
    if (path.size > 0)
        steps = NULL;
    else if (!steps)
        steps = json_find(fields, "/message/detail/0/loc");
    JSON_EACH (step, steps) {
        if (path.size == 0 && json_is(step, "body"))
            continue;
        buf_add_text(&path, path.size > 0 ? "." : "");
        json_add_public_text(&path, step);
    }
    return arena_adopt(arena, &path).data;
}

void
error_read_json(struct json *frame, const struct error_request *request, struct arena *arena,
                struct fault *fault)
{
    struct buf words = {0}, type = {0};
    struct json *error, *fields, *more;
    int status = failing_status(fault);

    if (json_first(frame, JSON_ARRAY))
        frame = json_first(frame, JSON_ARRAY); /* Google wraps its errors */
    error = error_in_frame(frame);
    error = error ? error : frame;
    fields = error->type == JSON_OBJECT ? error : frame;
    /* OpenRouter quotes its upstream; and a bare error may have its words beside it. */
    more = json_find(fields, fields == error ? "/metadata/raw" : "/message");
    if (status == 0)
        status = status_in_body(fields) != 0 ? status_in_body(fields) : status_in_body(frame);

    fault->view.message = copy_message(arena, read_message(error, more, arena));
    fault->view.code =
        json_copy_decoded(
            arena, first_text(fields, NAMES("/details/error_code", "/code", "/status", "/type")))
            .data;
    fault->param = read_param(fields, arena);
    if (*fault->view.request_id == '\0')
        fault->view.request_id = json_copy_decoded(arena, json_get(frame, "request_id")).data;
    add_words(&words, error);
    if (fields != error) {
        add_words(&words, json_get(fields, "code"));
        add_words(&words, more);
    }
    json_add_decoded(&type, first_text(fields, NAMES("/type", "/status")));
    if (type.size == 0 || str_is(buf_str(&type), "error")) {
        buf_clear(&type);
        json_add_decoded(&type, json_get(fields, "code"));
    }
    classify(&words, &type,
             (struct error_evidence){
                 .status = status, .figures = figures_in_members(fields), .request = request},
             arena, fault);
}

/* The JSON in a body that may have it inside a frame, or beside other text. */
static settle_str
between_brackets(settle_str body)
{
    const char *first = memchr(body.data, '{', body.size), *last = str_find_last(body, '}');

    return first && last > first ? str_between(first, last + 1) : STR("");
}

static settle_str
page_title(settle_str page)
{
    const char *tag = str_find(page, STR("<title>"));
    settle_str rest = tag ? str_between(tag + strlen("<title>"), page.data + page.size) : STR("");
    const char *end = memchr(rest.data, '<', rest.size);

    return end ? str_trim(str_between(rest.data, end)) : STR("");
}

static void
read_text(settle_str body, const struct error_request *request, struct arena *arena,
          struct fault *fault)
{
    const char *encoding = utf8_other_encoding(body);
    struct buf words = {0}, type = {0};
    settle_str title = page_title(body);
    int status = failing_status(fault);
    bool is_page = str_starts(body, "<");

    if (status >= 300 && status < 400)
        body = STR("the server answered with a redirect, and none is followed");
    else if (is_page)
        body = arena_printf(arena, "the response is an HTML page%s%.*s", title.size > 0 ? ": " : "",
                            STR_ARG(title, MOST_TITLE_BYTES));
    else if (encoding || (body.size == 0 && status != 0))
        body = arena_printf(arena, "status %d, with a body that is %s", status,
                            encoding ? encoding : "empty");
    else
        buf_add(&words, str_prefix(body, MOST_WORDS_BYTES));
    fault->view.message = copy_message(arena, body);
    classify(&words, &type, (struct error_evidence){.status = status, .request = request}, arena,
             fault);
    if (is_page && status == 0)
        fault->view.kind = SETTLE_FAULT_MALFORMED;
}

void
error_read_body(settle_str body, const struct error_request *request, struct arena *arena,
                struct fault *fault)
{
    struct json_tape tape = {0};
    struct json *root = NULL;

    body = str_trim(str_without_prefix(body, UTF8_BOM));
    if (!str_starts(body, "<") && fault->view.status / 100 != 3)
        arena->failed |= json_parse(&tape, between_brackets(body), &root) == SETTLE_ERR_NOMEM;
    if (root && (error_in_frame(root) || str_starts(body, "{")))
        error_read_json(root, request, arena, fault);
    else
        read_text(body, request, arena, fault);
    json_tape_fini(&tape);
}

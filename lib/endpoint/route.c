#include "endpoint/route.h"

#include "endpoint/traits.h"

#define BEARER "authorization: Bearer "
#define ACCEPT_SSE "accept: text/event-stream, application/json"
#define ACCEPT_BINARY "accept: application/vnd.amazon.eventstream"

static void
write_messages_path(struct buf *url, const struct path_terms *terms)
{
    buf_add_text(url, str_ends(terms->base_path, "/v1") ? "/messages" : "/v1/messages");
}

static void
write_chat_path(struct buf *url, const struct path_terms *terms)
{
    (void)terms;
    buf_add_text(url, "/chat/completions");
}

static void
write_responses_path(struct buf *url, const struct path_terms *terms)
{
    (void)terms;
    buf_add_text(url, "/responses");
}

static void
write_gemini_model(struct buf *url, settle_str model)
{
    buf_add_text(url, "/models/");
    url_add_segment(url, str_without_prefix(model, "models/"));
    buf_add_text(url, ":streamGenerateContent?alt=sse");
}

static void
write_gemini_path(struct buf *url, const struct path_terms *terms)
{
    /* A base with a version in it goes as far as the models. */
    buf_add_text(url, str_has(terms->base_path, "/v1") ? "" : "/v1beta");
    write_gemini_model(url, terms->model);
}

static void
write_invoke_path(struct buf *url, const struct path_terms *terms)
{
    buf_add_text(url, "/model/");
    url_add_segment(url, terms->model);
    buf_add_text(url, "/invoke-with-response-stream");
}

static void
write_converse_path(struct buf *url, const struct path_terms *terms)
{
    buf_add_text(url, "/model/");
    url_add_segment(url, terms->model);
    buf_add_text(url, "/converse-stream");
}

bool
route_needs_project(settle_str base_path)
{
    return !str_has(base_path, "/projects/") && !str_has(base_path, "/publishers/");
}

/* The SDKs' base URLs for Vertex stop at different places, so this adds whatever one lacks. */
static void
write_publisher(struct buf *url, const struct path_terms *terms, const char *publisher)
{
    if (route_needs_project(terms->base_path)) {
        buf_add_text(url, str_has(terms->base_path, "/v1") ? "/projects/" : "/v1/projects/");
        url_add_segment(url, terms->project);
        buf_add_text(url, "/locations/");
        url_add_segment(url, terms->region);
    }
    if (!str_has(terms->base_path, "/publishers/"))
        buf_printf(url, "/publishers/%s", publisher);
}

static void
write_vertex_claude_path(struct buf *url, const struct path_terms *terms)
{
    write_publisher(url, terms, "anthropic");
    buf_add_text(url, "/models/");
    url_add_segment(url, terms->model);
    buf_add_text(url, ":streamRawPredict");
}

static void
write_vertex_gemini_path(struct buf *url, const struct path_terms *terms)
{
    write_publisher(url, terms, "google");
    write_gemini_model(url, terms->model);
}

/* Converse is one API, but each maker's models take their own part of it. */
static unsigned
converse_traits(settle_str model)
{
    enum { PLAIN_RESULTS = SERVER_TEXT_RESULTS | SERVER_NO_ERROR_FLAG };
    static const struct {
        const char *part_of_name;
        unsigned traits;
    } makers[] = {
        {"claude", 0},
        {"amazon.nova", 0},
        {"meta.", PLAIN_RESULTS | SERVER_WANTS_CALLS_APART},
        {"mistral.", PLAIN_RESULTS | SERVER_WANTS_CALLS_APART | SERVER_NINE_CHARACTER_IDS},
    };

    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (str_has_nocase(model, makers[i].part_of_name))
            return makers[i].traits;
    return PLAIN_RESULTS;
}

const struct route messages_route = {write_messages_path, "x-api-key: ", ACCEPT_SSE,
                                     .version_header = "anthropic-version: 2023-06-01"};
const struct route chat_route = {write_chat_path, BEARER, .accept_header = ACCEPT_SSE};
const struct route responses_route = {write_responses_path, BEARER, .accept_header = ACCEPT_SSE};
const struct route gemini_route = {write_gemini_path,
                                   "x-goog-api-key: ", .accept_header = ACCEPT_SSE};
const struct route invoke_route = {write_invoke_path, BEARER, ACCEPT_BINARY,
                                   .body_version = "bedrock-2023-05-31",
                                   .betas_pattern = "{'anthropic_beta':[%r]}"};
const struct route converse_route = {write_converse_path, BEARER, ACCEPT_BINARY,
                                     .betas_pattern =
                                         "{'additionalModelRequestFields':{'anthropic_beta':[%r]}}",
                                     .model_traits = converse_traits};
const struct route vertex_claude_route = {write_vertex_claude_path, BEARER, ACCEPT_SSE,
                                          .body_version = "vertex-2023-10-16"};
const struct route vertex_gemini_route = {write_vertex_gemini_path, BEARER,
                                          .accept_header = ACCEPT_SSE};

void
route_write_url(struct buf *url, const struct route *route, const struct url *base,
                const struct path_terms *terms)
{
    buf_add(url, base->root);
    buf_add(url, base->path);
    route->write_path(url, terms);
    if (base->query.size > 1) {
        buf_add_char(url, str_has(buf_str(url), "?") ? '&' : '?');
        buf_add(url, str_after(base->query, 1));
    }
}

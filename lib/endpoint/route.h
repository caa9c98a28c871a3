/* How a server is asked in one dialect: its path, its headers, and what its body has to say. */
#ifndef ENDPOINT_ROUTE_H
#define ENDPOINT_ROUTE_H

#include "endpoint/url.h"

/* What a request's path is made of. The last two are a cloud's, and may be empty. */
struct path_terms {
    settle_str base_path, model;
    settle_str region, project;
};

struct route {
    /* Appends to the base URL the rest of the request's URL. */
    void (*write_path)(struct buf *url, const struct path_terms *terms);
    const char *key_header;     /* The line that carries the key, up to the key. */
    const char *accept_header;  /* It names the framing in which answers come. */
    const char *version_header; /* NULL if the server wants none. */
    const char *body_version;   /* If it is set, the body has this in place of a model's name. */
    /* NULL, or the JSON_WRITE() pattern of the parameters that stand for Claude's beta header. */
    const char *betas_pattern;
    /* NULL, or the traits that a model's name gives it here. */
    unsigned (*model_traits)(settle_str model);
};

extern const struct route messages_route, chat_route, responses_route, gemini_route;
extern const struct route invoke_route, converse_route, vertex_claude_route, vertex_gemini_route;

/* Whether a path at Vertex needs a project and a region, or its base has gone past their place. */
bool route_needs_project(settle_str base_path);

/* Writes the URL to which requests are posted. */
void route_write_url(struct buf *url, const struct route *route, const struct url *base,
                     const struct path_terms *terms);

#endif

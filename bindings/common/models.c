#include "options.h"

#include <string.h>

enum sharing {
    OWN,         /* Another model never has it from the first. */
    SHARED,      /* Another model on the same server has it too. */
    SERVER,      /* It says which server the model is on. */
    SERVER_ONLY, /* It is shared, but must never reach another provider. */
};

enum type { STRING, INTEGER, DIALECT, CLOUD, JSON, HEADERS, CREDENTIALS };

/* A new member of settle_model needs only a row here. */
static const struct field {
    const char *name;
    size_t offset;
    enum type type;
    enum sharing sharing;
} fields[] = {
    {"model", offsetof(settle_model, name), STRING, OWN},
    {"dialect", offsetof(settle_model, dialect), DIALECT, SERVER},
    {"base_url", offsetof(settle_model, url), STRING, SERVER},
    {"api_key", offsetof(settle_model, key), STRING, SERVER_ONLY},
    {"max_tokens", offsetof(settle_model, max_tokens), INTEGER, SHARED},
    {"context_window", offsetof(settle_model, context_window), INTEGER, OWN},
    {"extra_body", offsetof(settle_model, params), JSON, SERVER_ONLY},
    {"extra_headers", offsetof(settle_model, headers), HEADERS, SERVER_ONLY},
    {"limit_field", offsetof(settle_model, limit_field), STRING, SHARED},
    {"reasoning_field", offsetof(settle_model, reasoning_field), STRING, SHARED},
    {"cloud", offsetof(settle_model, cloud), CLOUD, SERVER},
    {"region", offsetof(settle_model, region), STRING, SHARED},
    {"project", offsetof(settle_model, project), STRING, SHARED},
    {"aws_credentials", offsetof(settle_model, aws_credentials), CREDENTIALS, SERVER_ONLY},
};

static const char *const cloud_names[] = {SETTLE_CLOUDS(NAME_ROW)};

const settle_aws_credentials *
read_aws_credentials(struct reader *reader, const struct value *object)
{
    struct value *members = read_object(reader, object);
    settle_aws_credentials *credentials =
        object ? reader_allocate(reader, sizeof *credentials) : NULL;

    if (credentials) {
        credentials->access_key_id = read_needed(reader, members, "access_key_id");
        credentials->secret_access_key = read_needed(reader, members, "secret_access_key");
        credentials->session_token = read_string(reader, member(members, "session_token"));
        reject_unread(reader, members);
    }
    return credentials;
}

static const char *
terminated(struct reader *reader, settle_str json)
{
    char *copy = reader_allocate(reader, json.size + 1);

    return copy ? memcpy(copy, json.data, json.size) : NULL;
}

static void
read_field(struct reader *reader, settle_model *model, const struct field *field,
           const struct value *value)
{
    void *place = (char *)model + field->offset;

    if (!value)
        return;
    switch (field->type) {
    case STRING:
        *(const char **)place = read_string(reader, value);
        break;
    case INTEGER:
        *(int64_t *)place = read_integer(reader, value, 0);
        break;
    case DIALECT:
        *(settle_dialect *)place = read_dialect(reader, value);
        break;
    case CLOUD:
        *(settle_cloud *)place =
            (settle_cloud)read_choice(reader, value, cloud_names, COUNT_OF(cloud_names));
        break;
    case CREDENTIALS:
        *(const settle_aws_credentials **)place = read_aws_credentials(reader, value);
        break;
    case JSON:
        *(const char **)place = terminated(reader, value->json);
        break;
    case HEADERS:
        *(const char *const **)place = read_headers(reader, value);
        break;
    }
}

settle_model
read_first_model(struct reader *reader, struct value *options)
{
    settle_model model = {.size = sizeof model};

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        read_field(reader, &model, &fields[i], member(options, fields[i].name));
    return model;
}

static bool
names_server(struct value *members)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].sharing == SERVER && member(members, fields[i].name))
            return true;
    return false;
}

static void
share_server(struct reader *reader, settle_model *model, struct value *own, struct value *first)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const struct field *field = &fields[i];
        const struct value *shared = member(first, field->name);

        if (!shared || field->sharing == OWN || member(own, field->name))
            continue;
        /* With no server named, each model's name picks its own provider. */
        if (field->sharing == SERVER_ONLY && !names_server(first))
            reader_fail(reader, SETTLE_ERR_USAGE,
                        "give a dialect or a base URL to share %s with another model, or give "
                        "that model a dialect of its own to keep %s from it",
                        field->name, field->name);
        read_field(reader, model, field, shared);
    }
}

settle_model
read_other_model(struct reader *reader, const struct value *value, struct value *options)
{
    struct value name = *value, *own = &name;
    settle_model model;

    name.name = "model";
    name.next = NULL;
    if (value->type != SETTLE_VALUE_STRING)
        own = read_object(reader, value);
    model = read_first_model(reader, own);
    reject_unread(reader, own);
    if (!names_server(own))
        share_server(reader, &model, own, options);
    return model;
}

#include "turn/models.h"

#include "shell/print.h"

#include <stdlib.h>

enum {
    NAME,
    URL,
    DIALECT,
    CLOUD,
    REGION,
    PROJECT,
    MAX_TOKENS,
    CONTEXT_WINDOW,
    PARAM,
    HEADER,
    LIMIT_FIELD,
    REASONING_FIELD
};

static const struct flag first_rows[] = {
    {"model", "NAME", FLAG_TEXT, NAME, "the model"},
    {"url", "URL", FLAG_TEXT, URL, "its server, as the official SDKs take it"},
    {"dialect", "DIALECT", FLAG_DIALECT, DIALECT, "its dialect (told from the URL and the name)"},
    {"cloud", "NAME", FLAG_TEXT, CLOUD, "bedrock or vertex, where the URL does not tell it"},
    {"region", "NAME", FLAG_TEXT, REGION, "the cloud's region"},
    {"project", "ID", FLAG_TEXT, PROJECT, "the project at Vertex"},
    {"max-tokens", "N", FLAG_COUNT, MAX_TOKENS, "the token limit (none, unless one is needed)"},
    {"context-window", "N", FLAG_COUNT, CONTEXT_WINDOW,
     "its window in tokens (learned from an overflow)"},
    {"param", "NAME=JSON", FLAG_TEXT, PARAM, "a member to merge into the request; repeatable"},
    {"header", "'NAME: VALUE'", FLAG_TEXT, HEADER, "a header to add or replace; repeatable"},
    {"limit-field", "NAME", FLAG_TEXT, LIMIT_FIELD, "openai-chat: the member for the token limit"},
    {"reasoning-field", "NAME", FLAG_TEXT, REASONING_FIELD,
     "openai-chat: the member for reasoning, or ''"},
};

static const struct flag fallback_rows[] = {
    {"fallback-model", "NAME", FLAG_TEXT, NAME, "the next model to try; repeatable"},
    {"fallback-url", "URL", FLAG_TEXT, URL, "as --url, for the fallback just named"},
    {"fallback-dialect", "DIALECT", FLAG_DIALECT, DIALECT, "as --dialect, for it"},
    {"fallback-cloud", "NAME", FLAG_TEXT, CLOUD, "as --cloud, for it"},
    {"fallback-region", "NAME", FLAG_TEXT, REGION, "as --region, for it"},
    {"fallback-project", "ID", FLAG_TEXT, PROJECT, "as --project, for it"},
    {"fallback-max-tokens", "N", FLAG_COUNT, MAX_TOKENS, "as --max-tokens, for it"},
    {"fallback-context-window", "N", FLAG_COUNT, CONTEXT_WINDOW, "as --context-window, for it"},
    {"fallback-param", "NAME=JSON", FLAG_TEXT, PARAM, "as --param, for it"},
    {"fallback-header", "HEADER", FLAG_TEXT, HEADER, "as --header, for it"},
    {"fallback-limit-field", "NAME", FLAG_TEXT, LIMIT_FIELD, "as --limit-field, for it"},
    {"fallback-reasoning-field", "NAME", FLAG_TEXT, REASONING_FIELD,
     "as --reasoning-field, for it"},
};

const struct flag_group model_flags = FLAG_GROUP("Model options", first_rows);
const struct flag_group fallback_flags = FLAG_GROUP("Fallback options", fallback_rows);

/* A model while its flags are gathered. Both lists end with NULL, and have room for every flag. */
struct draft {
    settle_model model;
    const char *cloud;
    const char **headers;
    const char **params;
};

static struct draft
new_draft(const struct arguments *arguments)
{
    return (struct draft){
        .model = {.size = sizeof(settle_model),
                  .max_tokens = flag_number(arguments, "max-tokens", 0)},
        .headers = must_have(calloc(arguments->given_count + 1, sizeof(char *))),
        .params = must_have(calloc(arguments->given_count + 1, sizeof(char *))),
    };
}

static void
add_header(struct draft *draft, const char *header)
{
    const char **slot = draft->headers;

    while (*slot)
        slot++;
    *slot = header;
}

/* It takes the place of an earlier one with the same name. */
static void
put_param(struct draft *draft, const char *param)
{
    const char **slot = draft->params;

    while (*slot && strncmp(*slot, param, strcspn(param, "=") + 1) != 0)
        slot++;
    *slot = param;
}

static void
apply(struct draft *draft, const struct given *given)
{
    switch (given->flag->key) {
    case NAME:
        draft->model.name = given->text;
        break;
    case URL:
        draft->model.url = given->text;
        break;
    case DIALECT:
        draft->model.dialect = (settle_dialect)given->number;
        break;
    case CLOUD:
        draft->cloud = given->text;
        break;
    case REGION:
        draft->model.region = given->text;
        break;
    case PROJECT:
        draft->model.project = given->text;
        break;
    case MAX_TOKENS:
        draft->model.max_tokens = given->number;
        break;
    case CONTEXT_WINDOW:
        draft->model.context_window = given->number;
        break;
    case PARAM:
        put_param(draft, given->text);
        break;
    case HEADER:
        add_header(draft, given->text);
        break;
    case LIMIT_FIELD:
        draft->model.limit_field = given->text;
        break;
    default:
        draft->model.reasoning_field = given->text;
        break;
    }
}

static void
apply_first_model(struct draft *draft, const struct arguments *arguments)
{
    for (const struct given *given = NULL; flag_next(arguments, &model_flags, &given);) {
        apply(draft, given);
    }
}

/* Joins checked NAME=JSON items into an object. */
static const char *
join_params(struct text *object, const char *const *params)
{
    FILE *out = text_open(object);

    fputc('{', out);
    for (size_t i = 0; params[i]; i++) {
        const char *value = strchr(params[i], '=');
        char *name;
        size_t size;

        must_succeed(settle_json_quote(params[i], (size_t)(value - params[i]), &name, &size));
        fprintf(out, "%s%s:%s", i > 0 ? "," : "", name, value + 1);
        settle_free(name);
    }
    fputc('}', out);
    return text_str(object).data;
}

/* The library reads it as a parameter that no dialect reserves. */
static bool
is_json_between(const char *before, const char *value, const char *after)
{
    settle_model model = {.size = sizeof model, .name = "m", .dialect = SETTLE_DIALECT_ANTHROPIC};
    struct text object;
    settle_config *config;
    bool is_json;

    fprintf(text_open(&object), "{\"value\":%s%s%s}", before, value, after);
    model.params = text_str(&object).data;
    must_succeed(settle_config_new(&config));
    is_json = settle_config_add_model(config, &model) == SETTLE_OK;
    settle_config_free(config);
    text_close(&object);
    return is_json;
}

/* Only a single value is JSON both as a member's value and as the contents of an array. */
static bool
check_param(const char *param)
{
    const char *equals = strchr(param, '=');

    if (equals && equals != param && is_json_between("", equals + 1, "") &&
        is_json_between("[", equals + 1, "]"))
        return true;
    return complain("the parameter \"%.*s\" is not NAME=JSON, with one value; a string needs its "
                    "quotes, as in NAME='\"text\"'",
                    (int)strcspn(param, "="), param);
}

static bool
read_cloud(const char *name, settle_cloud *cloud)
{
    for (*cloud = SETTLE_CLOUD_AUTO + 1; settle_cloud_name(*cloud); ++*cloud)
        if (strcmp(settle_cloud_name(*cloud), name) == 0)
            return true;
    return complain("the cloud \"%s\" is neither bedrock nor vertex", name);
}

/* Releases the draft. */
static bool
add_draft(settle_config *config, struct draft *draft)
{
    struct text params = {0};
    bool is_added = !draft->cloud || read_cloud(draft->cloud, &draft->model.cloud);

    for (size_t i = 0; is_added && draft->params[i]; i++)
        is_added = check_param(draft->params[i]);
    draft->model.headers = draft->headers;
    if (is_added && draft->params[0])
        draft->model.params = join_params(&params, draft->params);
    if (is_added && settle_config_add_model(config, &draft->model) != SETTLE_OK)
        is_added = complain("%s", settle_config_error(config));
    text_close(&params);
    free(draft->headers);
    free(draft->params);
    return is_added;
}

/* The next flag that is about the same fallback, or NULL. */
static const struct given *
next_of_fallback(const struct arguments *arguments, const struct given *given)
{
    return flag_next(arguments, &fallback_flags, &given) && given->flag->key != NAME ? given : NULL;
}

static bool
is_elsewhere(const struct arguments *arguments, const struct given *fallback)
{
    for (const struct given *given = fallback; given; given = next_of_fallback(arguments, given))
        if (given->flag->key == URL || given->flag->key == DIALECT || given->flag->key == CLOUD)
            return true;
    return false;
}

/* With no URL, dialect or cloud, each name picks its own provider, and a header may be a key. */
static bool
can_share_options(const struct arguments *arguments)
{
    bool is_server_fixed = flag_given(arguments, "url") || flag_given(arguments, "dialect") ||
                           flag_given(arguments, "cloud");

    if (is_server_fixed || !(flag_given(arguments, "header") || flag_given(arguments, "param")))
        return true;
    return complain("give --dialect or --url to share --header and --param with a fallback, or "
                    "--fallback-dialect to keep them from it");
}

static bool
add_fallback(settle_config *config, const struct arguments *arguments, const struct given *name)
{
    bool shares_options = !is_elsewhere(arguments, name);
    struct draft draft;

    if (shares_options && !can_share_options(arguments))
        return false;
    draft = new_draft(arguments);
    if (shares_options)
        apply_first_model(&draft, arguments);
    /* Another model has another window, even on the same server. */
    draft.model.context_window = 0;
    for (const struct given *given = name; given; given = next_of_fallback(arguments, given))
        apply(&draft, given);
    return add_draft(config, &draft);
}

bool
models_add(settle_config *config, const struct arguments *arguments)
{
    const struct given *first_fallback = flag_first(arguments, &fallback_flags);
    struct draft draft;

    if (!flag_require(arguments, "model"))
        return false;
    if (first_fallback && first_fallback->flag->key != NAME)
        return complain("--%s must follow a --fallback-model", first_fallback->flag->name);
    draft = new_draft(arguments);
    apply_first_model(&draft, arguments);
    if (!add_draft(config, &draft))
        return false;
    for (const struct given *given = NULL; flag_next(arguments, &fallback_flags, &given);) {
        if (given->flag->key == NAME && !add_fallback(config, arguments, given))
            return false;
    }
    return true;
}

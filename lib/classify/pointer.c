#include "classify/pointer.h"

#include "json/json.h"

/* Parameters are looked for this deep: Gemini's lie inside generationConfig. */
enum { PARAMETER_DEPTH = 2 };

/* A name in an error, and what lies on either side of it. */
struct word {
    settle_str text;
    char before;
    settle_str rest;
};

static bool
is_word_character(char c)
{
    return is_alphanumeric(c) || c == '_';
}

static bool
next_word(struct word *word)
{
    settle_str rest = word->rest;
    size_t start = 0, end;

    while (start < rest.size && !is_word_character(rest.data[start]))
        start++;
    for (end = start; end < rest.size && is_word_character(rest.data[end]);)
        end++;
    *word = (struct word){str_between(rest.data + start, rest.data + end),
                          (char)(start > 0 ? rest.data[start - 1] : ' '), str_after(rest, end)};
    return end > start;
}

/* Servers write one name as max_tokens, maxTokens or MAX_TOKENS. */
static bool
is_same_name(settle_str a, settle_str b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a.size && a.data[i] == '_')
            i++;
        while (j < b.size && b.data[j] == '_')
            j++;
        if (i == a.size || j == b.size)
            return i == a.size && j == b.size;
        if (to_lower(a.data[i]) != to_lower(b.data[j]))
            return false;
    }
}

static bool
is_any(settle_str word, const char *const *names)
{
    for (; *names; names++)
        if (is_same_name(word, str_of(*names)))
            return true;
    return false;
}

/* Whether one of the parts of a name such as image_url is among these. */
static bool
has_any(settle_str word, const char *const *names)
{
    while (word.size > 0) {
        const char *end = memchr(word.data, '_', word.size);
        settle_str part = end ? str_between(word.data, end) : word;

        if (is_any(part, names))
            return true;
        word = str_after(word, part.size + 1);
    }
    return false;
}

/* The index that follows a name, as in messages.3, messages[3] or "messages", 3; else -1. */
static int64_t
index_after(const struct word *word)
{
    settle_str rest = word->rest;

    if (str_starts(rest, "', ") || str_starts(rest, "\", "))
        rest = str_after(rest, strlen("', "));
    else if (str_starts(rest, ".") || str_starts(rest, "[") || str_starts(rest, "/"))
        rest = str_after(rest, 1);
    else
        return -1;
    return str_take_number(&rest);
}

/* A name that is also an everyday word counts only where it is written as a name. */
static bool
is_written_as_name(const struct word *word)
{
    return strchr("`'\"", word->before) || index_after(word) >= 0 ||
           (word->rest.size > 1 && word->rest.data[0] == '.' && word->rest.data[1] != ' ');
}

/* Parameters have these names, but so has what messages hold, so they show nothing. */
static bool
is_also_content(settle_str name)
{
    return is_any(name, NAMES("text", "type", "name", "user", "thinking", "reasoning", "summary",
                              "content", "image", "id", "cache_control", "context_management"));
}

static bool
names_parameter(const struct word *word, struct json *params, int depth)
{
    JSON_EACH_MEMBER (key, params) {
        settle_str name = json_body(key);

        if (is_same_name(word->text, name) && !is_also_content(name) &&
            (is_written_as_name(word) ||
             !is_any(name, NAMES("n", "stop", "tools", "system", "include", "format", "provider",
                                 "metadata", "store", "order", "only", "enabled", "mode"))))
            return true;
        if (depth > 1 && names_parameter(word, key + 1, depth - 1))
            return true;
    }
    return false;
}

/* These are sent with every request, so no plainer one would be without them. */
static bool
names_own_setting(const struct word *word)
{
    if (is_any(word->text, NAMES("tools", "functions", "system", "instructions")))
        return index_after(word) >= 0 || (word->before == ' ' && str_starts(word->rest, ": ") &&
                                          !is_any(word->text, NAMES("system")));
    return is_any(word->text, NAMES("function_declarations", "system_instruction", "input_schema",
                                    "max_tokens", "max_completion_tokens", "max_output_tokens",
                                    "stream_options", "tool_spec"));
}

static void
read_word(const struct word *word, struct json *params, struct pointer *pointer)
{
    if (pointer->element < 0 && is_any(word->text, NAMES("messages", "input", "contents")))
        pointer->element = index_after(word);
    else if (pointer->element >= 0 && pointer->part < 0 &&
             is_any(word->text, NAMES("content", "parts")))
        pointer->part = index_after(word);
    pointer->speaks_of_media |=
        has_any(word->text, NAMES("image", "images", "pdf", "document", "documents", "vision",
                                  "multimodal", "mmproj", "mime"));
    pointer->speaks_of_roles |=
        has_any(word->text, NAMES("alternate", "alternating", "template", "jinja", "roles"));
    pointer->speaks_of_caching |=
        has_any(word->text, NAMES("cache", "caching", "cachepoint", "ephemeral"));
    pointer->speaks_of_container |= has_any(word->text, NAMES("container"));
    pointer->speaks_of_length |= has_any(word->text, NAMES("long", "length", "large", "size"));
    pointer->names_settings |=
        names_own_setting(word) || names_parameter(word, params, PARAMETER_DEPTH);
}

settle_status
pointer_read(const struct fault *fault, settle_str params, struct pointer *pointer)
{
    struct word param = {.rest = str_of(fault->param)},
                word = {.rest = str_of(fault->view.message)};
    struct json_tape tape = {0};
    struct json *root = NULL;
    settle_status status = params.size > 0 ? json_parse(&tape, params, &root) : SETTLE_OK;

    *pointer = (struct pointer){.element = -1, .part = -1};
    /* The error's own `param` is a name by its place, and has the first word on the index. */
    while (next_word(&param)) {
        param.before = '`';
        read_word(&param, root, pointer);
        pointer->names_settings |= is_any(param.text, NAMES("tools", "system", "instructions"));
    }
    while (next_word(&word))
        read_word(&word, root, pointer);
    json_tape_fini(&tape);
    return status;
}

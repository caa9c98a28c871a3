/* Finds the conversation in a file, and its dialect, and has that read it. */
#include "import/import.h"

#include "import/format.h"
#include "import/mend.h"

enum { MOST_BYTES = 1 << 30 };

static const struct import_format *
format_of(const struct dialect *dialect)
{
    static const struct import_format *const formats[] = {
        [SETTLE_DIALECT_ANTHROPIC] = &anthropic_format,
        [SETTLE_DIALECT_OPENAI_CHAT] = &chat_format,
        [SETTLE_DIALECT_OPENAI_RESPONSES] = &responses_format,
        [SETTLE_DIALECT_GEMINI] = &gemini_format,
        [SETTLE_DIALECT_BEDROCK] = &bedrock_format,
    };

    return formats[dialect->id];
}

/* The array of messages, or with Responses also a string. */
static struct json *
conversation_in(const struct dialect *dialect, struct json *root)
{
    return root->type == JSON_ARRAY ? root : json_get(root, dialect->writer->conversation_member);
}

static bool
is_recognised(const struct dialect *dialect, struct json *root)
{
    JSON_EACH (message, conversation_in(dialect, root))
        if (format_of(dialect)->recognises(message))
            return true;
    return conversation_in(dialect, root) && format_of(dialect)->recognises(root);
}

static const struct dialect *
choose_dialect(struct importer *importer, const struct dialect *named, struct json *root)
{
    const struct dialect *plausible = NULL;

    if (named && is_recognised(named, root))
        return named;
    FOR_EACH_DIALECT (dialect) {
        if (is_recognised(dialect, root)) {
            if (named)
                import_fail(importer, SETTLE_ERR_INPUT, "it is in the dialect %s, not %s",
                            dialect->name, named->name);
            return dialect;
        }
        if (!plausible && conversation_in(dialect, root))
            plausible = dialect;
    }
    if (!plausible || (named && !conversation_in(named, root)))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "it is neither an array of messages nor a request's body");
    return named ? named : plausible;
}

static void
read_body(struct importer *importer, const struct dialect *dialect, struct json *root)
{
    const struct import_format *format = format_of(dialect);
    struct json *conversation = conversation_in(dialect, root);

    import_begin(importer, dialect,
                 json_get(root, json_get(root, "modelId") ? "modelId" : "model"));
    format->read_settings(importer, root);
    if (json_has_type(conversation, JSON_STRING)) {
        import_enter_message(importer, conversation);
        import_text(importer, conversation, NULL, NULL);
    }
    JSON_EACH (message, conversation) {
        if (import_status(importer) != SETTLE_OK)
            break;
        import_enter_message(importer, message);
        format->read_message(importer, message);
    }
    import_end_answer(importer);
}

static void
read_file(struct importer *importer, const struct import_job *job)
{
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    const struct dialect *dialect = NULL;
    struct buf cause = {0};
    struct json *root;
    settle_status status = json_parse_file(&tape, job->json, &root, &cause);

    if (status != SETTLE_OK)
        import_fail(importer, status, "%s", buf_text(&cause));
    else
        dialect = choose_dialect(importer, dialect_of(job->dialect), root);
    if (dialect && import_status(importer) == SETTLE_OK)
        read_body(importer, dialect, root);
    json_tape_fini(&tape);
    buf_fini(&cause);
}

settle_status
import_conversation(const struct import_job *job, struct chain *chain, struct buf *error)
{
    struct importer *importer = importer_new(job, error);
    settle_status status;

    if (!importer) {
        buf_add_text(error, settle_status_text(SETTLE_ERR_NOMEM));
        return SETTLE_ERR_NOMEM;
    }
    if (job->json.size > MOST_BYTES)
        import_fail(importer, SETTLE_ERR_LIMIT, "it is past the limit of 1 GiB");
    if (import_status(importer) == SETTLE_OK)
        read_file(importer, job);
    if (import_status(importer) == SETTLE_OK) {
        import_add_setup(importer, chain);
        import_mend(importer, chain);
    }
    if (!chain_last_dialogue(chain))
        import_fail(importer, SETTLE_ERR_INPUT, "it has no messages");
    status = import_status(importer);
    importer_free(importer);
    return status;
}

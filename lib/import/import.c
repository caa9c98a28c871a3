/* Finds the conversation in a file, and its dialect, and has that read it. */
#include "import/import.h"

#include "import/format.h"
#include "import/mend.h"
#include "import/source.h"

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
        if (is_recognised(dialect, root))
            return dialect;
        if (!plausible && conversation_in(dialect, root))
            plausible = dialect;
    }
    if (!plausible || (named && !conversation_in(named, root)))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "it is neither a list of messages, a request's body nor a transcript");
    return named ? named : plausible;
}

static void
read_messages(struct importer *importer, const struct import_format *format,
              const struct source *source)
{
    const struct source_message *messages = BUF_ITEMS(&source->messages, struct source_message);
    size_t count = BUF_COUNT(&source->messages, struct source_message);

    import_check_memory(importer, source->messages.failed);
    for (size_t i = 0; i < count && import_status(importer) == SETTLE_OK; i++) {
        import_name_model(importer, messages[i].model);
        import_enter_message(importer, messages[i].json, messages[i].index);
        if (messages[i].is_bare)
            import_text(importer, messages[i].json, NULL, NULL);
        else
            format->read_message(importer, messages[i].json);
        import_sift_answer(importer, format->knows_block);
    }
    import_end_answer(importer);
}

static void
read_source(struct importer *importer, const struct dialect *named, struct source *source)
{
    bool is_transcript = source->dialect != SETTLE_DIALECT_AUTO;
    const struct dialect *dialect =
        is_transcript ? dialect_of(source->dialect) : choose_dialect(importer, named, source->root);

    if (named && dialect != named)
        import_fail(importer, SETTLE_ERR_INPUT, "it is in the dialect %s, not %s", dialect->name,
                    named->name);
    if (!dialect || import_status(importer) != SETTLE_OK)
        return;
    import_begin(importer, dialect);
    if (is_transcript) {
        import_system(importer, source->system);
    } else {
        import_name_model(importer, json_get(source->root, "model"));
        import_name_model(importer, json_get(source->root, "modelId"));
        format_of(dialect)->read_settings(importer, source->root);
        source_list(source, conversation_in(dialect, source->root));
    }
    read_messages(importer, format_of(dialect), source);
}

static void
read_file(struct importer *importer, const struct import_job *job)
{
    struct source source = {0};

    source_read(&source, importer, job->json);
    if (import_status(importer) == SETTLE_OK)
        read_source(importer, dialect_of(job->dialect), &source);
    source_fini(&source);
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

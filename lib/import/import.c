/* Finds the conversation in a file, and its dialect, and has that read it. */
#include "import/import.h"

#include "message/setup.h"
#include "json/text.h"

enum { MOST_BYTES = 1 << 30, MOST_MODEL_BYTES = 1024 };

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
        if (dialect->importer->recognises(message))
            return true;
    return conversation_in(dialect, root) && dialect->importer->recognises(root);
}

static const struct dialect *
choose_dialect(struct importer *importer, struct json *root)
{
    const struct dialect *named = dialect_of(importer->job->dialect), *plausible = NULL;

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
check_text(struct importer *importer, struct json *message)
{
    struct buf mended = {0};

    json_add_mended(&mended, json_raw(message));
    import_check_memory(importer, mended.failed);
    if (!str_equal(buf_str(&mended), json_raw(message)))
        import_report(importer, "invalid_text", importer->index,
                      "a lone surrogate or bad UTF-8 became U+FFFD");
    buf_fini(&mended);
}

static void
read_body(struct importer *importer, struct json *root)
{
    const struct dialect_importer *reader = importer->dialect->importer;
    struct json *conversation = conversation_in(importer->dialect, root);
    struct arena *arena = &importer->tools->arena;

    importer->origin.dialect = importer->dialect->id;
    importer->origin.model = importer->job->model
                                 ? utf8_copy_mended(arena, str_of(importer->job->model))
                                 : json_copy_decoded(arena, json_get(root, "model"));
    if (importer->origin.model.size > MOST_MODEL_BYTES)
        import_fail(importer, SETTLE_ERR_LIMIT, "its model's name is past %d bytes",
                    MOST_MODEL_BYTES);
    reader->read_settings(importer, root);
    if (json_has_type(conversation, JSON_STRING))
        import_text(importer, conversation, NULL, NULL);
    JSON_EACH (message, conversation) {
        if (importer->status != SETTLE_OK)
            break;
        check_text(importer, message);
        reader->read_message(importer, message);
        importer->index++;
    }
    import_end_answer(importer);
    import_check_memory(importer, arena->failed || importer->system.failed);
}

static void
add_setup(struct importer *importer, struct chain *chain)
{
    struct setup setup = setup_of(importer->tools);

    if (!utf8_is_blank(buf_str(&importer->system)))
        setup.system = buf_str(&importer->system);
    if (setup.system.size > 0 || setup.tool_count > 0)
        import_check_memory(importer, chain_add(chain, setup_record(&setup)) != SETTLE_OK);
}

settle_status
import_conversation(const struct import_job *job, struct chain *chain, struct buf *error)
{
    struct importer importer = {
        .job = job, .error = error, .answer_index = -1, .limits = default_limits};
    struct json_tape tape = {0};
    struct json *root = NULL;

    importer.limits.of[SETTLE_LIMIT_CONTENT_BYTES] = JSON_MAX_BYTES;
    importer.tape.scans = json_scans_best();
    importer.tools = message_new(SETTLE_ROLE_SYSTEM);
    import_check_memory(&importer, !importer.tools);
    if (job->json.size > MOST_BYTES)
        import_fail(&importer, SETTLE_ERR_LIMIT, "it is past the limit of 1 GiB");
    if (importer.status == SETTLE_OK)
        importer.status = json_parse_file(&tape, job->json, &root, error);
    if (importer.status == SETTLE_OK)
        importer.dialect = choose_dialect(&importer, root);
    if (importer.status == SETTLE_OK)
        read_body(&importer, root);
    json_tape_fini(&tape);
    if (importer.status == SETTLE_OK) {
        add_setup(&importer, chain);
        import_mend(&importer, chain);
    }
    if (!chain_last_dialogue(chain))
        import_fail(&importer, SETTLE_ERR_INPUT, "it has no messages");
    json_tape_fini(&importer.tape);
    chain_fini(&importer.found);
    settle_message_free(importer.tools);
    buf_fini(&importer.system);
    return importer.status;
}

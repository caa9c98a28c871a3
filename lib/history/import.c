/* Another client's history, as a new conversation. */
#include "import/import.h"
#include "history/commit.h"

settle_status
settle_history_import(settle_history *history, const char *conversation, settle_dialect dialect,
                      const char *model, const char *json, size_t size,
                      void (*fn)(const settle_finding *finding, void *user), void *user)
{
    struct import_job job = {{json, size}, dialect, model, fn, user};
    struct history_write write = {.conversation = conversation, .prompt = STR("")};
    settle_status status = history_check_writable(history, conversation);
    struct chain chain = {0};
    struct buf cause = {0};

    if (status != SETTLE_OK)
        return status;
    status = import_conversation(&job, &chain, &cause);
    if (status != SETTLE_OK) {
        history_fail(history, status, "the conversation cannot be imported: %s", buf_text(&cause));
        goto out;
    }
    write.records = chain.records;
    write.record_count = chain.count;
    status = commit_run(history, &write, commit_check_head);
    if (status == SETTLE_ERR_CONFLICT)
        history_fail(history, status, "the conversation %s already has messages", conversation);
out:
    chain_fini(&chain);
    buf_fini(&cause);
    return status;
}

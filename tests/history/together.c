#include "history/together.h"

#include <stdlib.h>

void
commit_together(settle_history *history, struct member *members, size_t count)
{
    struct {
        struct history_job *job;
        struct chain chain;
    } *parts = calloc(count, sizeof *parts);

    jobs_hold(history);
    for (size_t i = 0; i < count; i++) {
        struct history_write *write = &members[i].write;

        script_read(&parts[i].chain, members[i].script);
        write->records = parts[i].chain.records;
        write->record_count = parts[i].chain.count;
        parts[i].job = history_job_new(history, write, NULL);
        if (!history_job_queue(parts[i].job, HISTORY_COMMIT, 0,
                               (struct history_waker){queueing_runner.wake, NULL}))
            abort();
    }
    jobs_release(history);
    for (size_t i = 0; i < count; i++) {
        members[i].status = history_job_collect(parts[i].job);
        members[i].error = keep(str_of(settle_history_error(history)));
        history_job_free(parts[i].job);
        chain_fini(&parts[i].chain);
    }
    free(parts);
}

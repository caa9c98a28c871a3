/*
 * Events that are pulled.
 *
 * Invariants:
 * 1. `entries` is a run of whole entries: a header, a `struct details` if it says so, and a text.
 *    They are not aligned, so they are only ever copied in and out.
 * 2. Once the last entry has been taken the buffer starts over, so a host that keeps up never makes
 *    it grow, and a delta costs no allocation.
 */
#include "base/buf.h"
#include "json/preview.h"

#include <assert.h>
#include <stdlib.h>

struct header {
    uint64_t block;
    size_t text_size;
    settle_event_kind kind;
    settle_block_kind block_kind;
    bool is_commentary;
    bool has_details;
};

/* Copies of what a turn goes on to change. Their pointers to each other say only what is there. */
struct details {
    bool has_attempt, has_fault, has_loss;
    settle_attempt attempt;
    settle_fault attempt_fault, fault;
    settle_decision decision;
    settle_loss loss;
};

/* The arguments of a call, as far as they have been taken. */
struct call {
    bool is_shown;
    struct buf text;
    struct json_preview *preview;
};

struct settle_event_queue {
    struct buf entries;
    size_t taken_size;
    struct buf calls; /* Indexed by the block's number. */
    settle_event event;
    struct details details;
};

settle_status
settle_event_queue_new(settle_event_queue **out)
{
    *out = calloc(1, sizeof **out);
    return *out ? SETTLE_OK : SETTLE_ERR_NOMEM;
}

static void
forget_call(struct call *call)
{
    buf_fini(&call->text);
    json_preview_free(call->preview);
    *call = (struct call){0};
}

void
settle_event_queue_free(settle_event_queue *queue)
{
    if (!queue)
        return;
    for (size_t i = 0; i < BUF_COUNT(&queue->calls, struct call); i++)
        forget_call(&BUF_ITEMS(&queue->calls, struct call)[i]);
    buf_fini(&queue->calls);
    buf_fini(&queue->entries);
    free(queue);
}

static void
add_details(struct buf *entries, const settle_event *event)
{
    struct details details = {.has_attempt = event->attempt != NULL,
                              .has_fault = event->fault != NULL,
                              .has_loss = event->loss != NULL};

    if (event->attempt)
        details.attempt = *event->attempt;
    if (details.attempt.fault)
        details.attempt_fault = *details.attempt.fault;
    if (details.attempt.decision)
        details.decision = *details.attempt.decision;
    if (event->fault)
        details.fault = *event->fault;
    if (event->loss)
        details.loss = *event->loss;
    BUF_APPEND(entries, struct details, details);
}

void
settle_event_queue_add(const settle_event *event, void *queue)
{
    struct buf *entries = &((settle_event_queue *)queue)->entries;
    const struct header header = {.block = event->block,
                                  .text_size = event->text.size,
                                  .kind = event->kind,
                                  .block_kind = event->block_kind,
                                  .is_commentary = event->is_commentary,
                                  .has_details = event->attempt || event->fault || event->loss};

    BUF_APPEND(entries, struct header, header);
    if (header.has_details)
        add_details(entries, event);
    buf_add(entries, event->text);
}

static const char *
take_bytes(settle_event_queue *queue, size_t size)
{
    const char *bytes = queue->entries.data + queue->taken_size;

    assert(size <= queue->entries.size - queue->taken_size);
    queue->taken_size += size;
    return bytes;
}

static void
take_details(settle_event_queue *queue)
{
    struct details *details = &queue->details;

    memcpy(details, take_bytes(queue, sizeof *details), sizeof *details);
    if (details->attempt.fault)
        details->attempt.fault = &details->attempt_fault;
    if (details->attempt.decision)
        details->attempt.decision = &details->decision;
    queue->event.attempt = details->has_attempt ? &details->attempt : NULL;
    queue->event.fault = details->has_fault ? &details->fault : NULL;
    queue->event.loss = details->has_loss ? &details->loss : NULL;
}

/* Keeps up with the arguments of the call that the event just taken is about. */
static void
follow_call(settle_event_queue *queue)
{
    const settle_event *event = &queue->event;
    struct call *call;

    while (BUF_COUNT(&queue->calls, struct call) <= event->block) {
        if (!BUF_PUSH(&queue->calls, struct call)) {
            buf_fail(&queue->entries);
            return;
        }
    }
    call = &BUF_ITEMS(&queue->calls, struct call)[event->block];
    if (event->kind == SETTLE_EVENT_DELTA) {
        buf_add(&call->text, event->text);
    } else if (event->kind != SETTLE_EVENT_BLOCK_END) {
        forget_call(call);
        call->is_shown = event->kind == SETTLE_EVENT_BLOCK_START;
    }
}

settle_status
settle_event_queue_take(settle_event_queue *queue, const settle_event **out)
{
    struct header header;

    *out = NULL;
    if (queue->entries.failed || queue->entries.size == 0)
        return buf_status(&queue->entries);
    memcpy(&header, take_bytes(queue, sizeof header), sizeof header);
    queue->event = (settle_event){.kind = header.kind,
                                  .block_kind = header.block_kind,
                                  .block = header.block,
                                  .is_commentary = header.is_commentary};
    if (header.has_details)
        take_details(queue);
    queue->event.text = (settle_str){take_bytes(queue, header.text_size), header.text_size};
    if (queue->taken_size == queue->entries.size)
        queue->taken_size = queue->entries.size = 0;
    if (header.block != 0 && header.block_kind == SETTLE_BLOCK_CALL)
        follow_call(queue);
    if (!queue->entries.failed)
        *out = &queue->event;
    return buf_status(&queue->entries);
}

settle_status
settle_event_queue_preview(settle_event_queue *queue, uint64_t block, const settle_preview **out)
{
    struct call *call = block < BUF_COUNT(&queue->calls, struct call)
                            ? &BUF_ITEMS(&queue->calls, struct call)[block]
                            : NULL;

    *out = NULL;
    if (!call || !call->is_shown)
        return SETTLE_ERR_USAGE;
    if (call->text.failed)
        return SETTLE_ERR_NOMEM;
    return json_preview_update(&call->preview, buf_str(&call->text), out);
}

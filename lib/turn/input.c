#include "turn/input.h"

#include "base/utf8.h"
#include "message/attachment.h"
#include "message/media.h"
#include "message/metadata.h"

#include <stdlib.h>

struct input {
    settle_message *prompt, *note;
    settle_metadata metadata;
    struct arena metadata_arena;
};

struct input *
input_new(void)
{
    struct input *input = malloc(sizeof *input);

    if (input)
        *input = (struct input){.metadata = {.prompt = STR(""), .answer = STR("")}};
    return input;
}

void
input_free(struct input *input)
{
    if (!input)
        return;
    settle_message_free(input->prompt);
    settle_message_free(input->note);
    arena_fini(&input->metadata_arena);
    free(input);
}

/* Adds `media`, or without that `text`. */
static settle_status
add_block(settle_message **slot, settle_str text, const struct media *media)
{
    settle_message *prompt = *slot ? *slot : message_new(SETTLE_ROLE_USER);
    size_t count;

    if (!prompt)
        return SETTLE_ERR_NOMEM;
    *slot = prompt;
    count = prompt->block_count;
    if (media)
        message_add_media(prompt, media_copy(&prompt->arena, media));
    else
        message_add_text(prompt, text);
    if (!prompt->arena.failed)
        return SETTLE_OK;
    prompt->block_count = count;
    prompt->arena.failed = false;
    return SETTLE_ERR_NOMEM;
}

static settle_status
add_text(settle_message **slot, settle_str text)
{
    return utf8_is_blank(text) && utf8_is_valid(text) ? SETTLE_ERR_USAGE
                                                      : add_block(slot, text, NULL);
}

settle_status
input_add_text(struct input *input, settle_str text)
{
    return add_text(&input->prompt, text);
}

settle_status
input_add_note(struct input *input, settle_str text)
{
    return add_text(&input->note, text);
}

settle_status
input_add_image(struct input *input, settle_str bytes)
{
    const struct media image = {.kind = MEDIA_IMAGE,
                                .source = MEDIA_BYTES,
                                .type = str_of(image_type_of(bytes)),
                                .payload = bytes};

    return image.type.size > 0 ? add_block(&input->prompt, STR(""), &image) : SETTLE_ERR_INPUT;
}

settle_status
input_add_media(struct input *input, const settle_media *media, struct buf *error)
{
    struct arena arena = {0};
    struct block block;
    const char *cause;
    settle_status status = attachment_read(media, &arena, &block, &cause);

    if (status != SETTLE_OK)
        buf_printf(error, "the attachment is rejected: %s", cause);
    else if (block.kind == BLOCK_MEDIA)
        status = add_block(&input->prompt, STR(""), block.media);
    else
        status = add_block(&input->prompt, block.prose.text, NULL);
    arena_fini(&arena);
    return status;
}

settle_status
input_set_metadata(struct input *input, const settle_metadata *metadata, struct buf *error)
{
    settle_metadata checked = {0};
    struct arena arena = {0};
    settle_status status;

    if (metadata->size != sizeof *metadata) {
        buf_add_text(error, "the settle_metadata has an unknown size");
        return SETTLE_ERR_USAGE;
    }
    status =
        metadata_read("the prompt's metadata", metadata->prompt, &arena, &checked.prompt, error);
    if (status == SETTLE_OK)
        status = metadata_read("the answer's metadata", metadata->answer, &arena, &checked.answer,
                               error);
    if (status == SETTLE_OK && metadata->conversation.data)
        status = metadata_read("the conversation's metadata", metadata->conversation, &arena,
                               &checked.conversation, error);
    arena_fini(status == SETTLE_OK ? &input->metadata_arena : &arena);
    if (status == SETTLE_OK) {
        input->metadata = checked;
        input->metadata_arena = arena;
    }
    return status;
}

bool
input_has_prompt(const struct input *input)
{
    return input->prompt && input->prompt->block_count > 0;
}

settle_message *
input_take_prompt(struct input *input)
{
    settle_message *prompt = input_has_prompt(input) ? input->prompt : NULL;

    if (prompt) {
        prompt->metadata = input->metadata.prompt;
        input->prompt = NULL;
    }
    return prompt;
}

bool
input_has_note(const struct input *input)
{
    return input->note && input->note->block_count > 0;
}

settle_message *
input_take_note(struct input *input)
{
    settle_message *note = input_has_note(input) ? input->note : NULL;

    if (note) {
        note->flags = MESSAGE_SYNTHETIC;
        input->note = NULL;
    }
    return note;
}

const settle_metadata *
input_metadata(const struct input *input)
{
    return &input->metadata;
}

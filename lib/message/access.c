/* The public view of a message. */
#include "message/message.h"

const char *
settle_role_name(settle_role role)
{
    static const char *const names[] = {SETTLE_ROLES(NAME_ROW)};

    return NAME_IN(names, role);
}

const char *
settle_block_kind_name(settle_block_kind kind)
{
    static const char *const names[] = {SETTLE_BLOCK_KINDS(NAME_ROW)};

    return NAME_IN(names, kind);
}

const char *
settle_stop_name(settle_stop stop)
{
    static const char *const names[] = {SETTLE_STOPS(NAME_ROW)};

    return NAME_IN(names, stop);
}

settle_role
settle_message_role(const settle_message *message)
{
    return message->role;
}

settle_stop
settle_message_stop(const settle_message *message)
{
    return message->stop;
}

const settle_usage *
settle_message_usage(const settle_message *message)
{
    return &message->usage;
}

settle_dialect
settle_message_dialect(const settle_message *message)
{
    return message->origin.dialect;
}

const char *
settle_message_model(const settle_message *message)
{
    return message->origin.model.data;
}

int64_t
settle_message_turn(const settle_message *message)
{
    return message->turn;
}

settle_str
settle_message_text(const settle_message *message)
{
    return message->text;
}

settle_str
settle_message_thinking(const settle_message *message)
{
    return message->thinking;
}

size_t
settle_message_block_count(const settle_message *message)
{
    return message->block_count;
}

const settle_block *
settle_message_block(const settle_message *message, size_t index)
{
    return index < message->block_count ? &message->blocks[index] : NULL;
}

size_t
settle_message_call_count(const settle_message *message)
{
    return message->call_count;
}

const settle_block *
settle_message_call(const settle_message *message, size_t index)
{
    return index < message->call_count ? message->calls[index] : NULL;
}

settle_block_kind
settle_block_kind_of(const settle_block *block)
{
    return block->kind;
}

settle_str
settle_block_text(const settle_block *block)
{
    return block->text;
}

const char *
settle_block_id(const settle_block *block)
{
    return block->kind == SETTLE_BLOCK_CALL || block->kind == SETTLE_BLOCK_RESULT ? block->id.data
                                                                                  : "";
}

const char *
settle_block_name(const settle_block *block)
{
    return block->name.data;
}

bool
settle_block_is_error(const settle_block *block)
{
    return (block->flags & BLOCK_ERROR) != 0;
}

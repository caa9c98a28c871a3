#include "turn/metadata.h"

static const struct flag flags[] = {
    {"conversation-metadata", "JSON", FLAG_JSON, 0, "your own JSON, to replace the conversation's"},
    {"prompt-metadata", "JSON", FLAG_JSON, 0, "your own JSON, to store with the prompt"},
    {"answer-metadata", "JSON", FLAG_JSON, 0, "your own JSON, to store with the answer"},
};

const struct flag_group metadata_flags = FLAG_GROUP("Metadata options", flags);

static settle_str
json_of_flag(const struct arguments *arguments, const char *name)
{
    const struct given *given = flag_given(arguments, name);

    return given ? str_from(given->text) : (settle_str){0};
}

settle_metadata
metadata_from_flags(const struct arguments *arguments)
{
    return (settle_metadata){
        .size = sizeof(settle_metadata),
        .conversation = json_of_flag(arguments, "conversation-metadata"),
        .prompt = json_of_flag(arguments, "prompt-metadata"),
        .answer = json_of_flag(arguments, "answer-metadata"),
    };
}

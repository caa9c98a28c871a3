#include "schema/keywords.h"

#define KEYWORD_ROW(name, text, holds) {{text, sizeof(text) - 1}, HOLDS_##holds},

static const struct {
    settle_str name;
    enum keyword_holds holds;
} table[] = {KEYWORDS(KEYWORD_ROW)};

enum keyword
keyword_named(const struct json *key)
{
    enum keyword keyword = 0;

    while (keyword < KEYWORD_COUNT && !json_spells(key, table[keyword].name))
        keyword++;
    return keyword;
}

const char *
keyword_name(enum keyword keyword)
{
    return table[keyword].name.data;
}

enum keyword_holds
keyword_holds(enum keyword keyword)
{
    return keyword < KEYWORD_COUNT ? table[keyword].holds : HOLDS_DATA;
}

void
keywords_read(struct json *object, struct keywords *out)
{
    *out = (struct keywords){0};
    JSON_EACH_MEMBER (key, object) {
        enum keyword keyword = keyword_named(key);

        if (keyword < KEYWORD_COUNT)
            out->of[keyword] =
                key[1].type != JSON_NULL || keyword == KEYWORD_CONST ? key + 1 : NULL;
    }
}

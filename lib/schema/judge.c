/*
 * 1. A verdict of yes or no is certain. Running out of work or depth only ever gives "unknown".
 * 2. Each loop pays for its steps, and stops when the work is used up.
 * 3. While breaches are listed, a verdict of no has listed at least one, and no other has any.
 * 4. Of an object's members with the same name only the last counts, as in most parsers.
 */
#include "schema/judge.h"

#include "schema/canonical.h"
#include "schema/text.h"

#include <assert.h>
#include <stdlib.h>

/* Keeps the locals of one keyword out of the frames that recursion piles up for the others. */
#define OUT_OF_LINE __attribute__((noinline))

enum {
    MAX_DEPTH = 400,
    BASE_WORK = 1 << 20,
    WORK_PER_BYTE = 64,
    BYTES_PER_STEP = 8,
    TABLE_STEPS = 16, /* to put one entry in a table */
    PLAIN_WORK = 1024,
    PLAIN_WORK_PER_VALUE = 8,
    MEMO_COUNT = 4096,
    LONGEST_CHARACTER = 2 * JSON_ESCAPE_SIZE
};

struct memo {
    const struct rules *rules;
    const struct json *value;
    enum verdict verdict;
};

static enum verdict judge_fully(struct judge *judge, const struct rules *rules, struct json *value);

static inline enum verdict
judge_value(struct judge *judge, const struct rules *rules, struct json *value)
{
    return !rules || rules->settled >> value->type & 1 ? VERDICT_YES
                                                       : judge_fully(judge, rules, value);
}

static enum verdict
judge_quietly(struct judge *judge, const struct rules *rules, struct json *value)
{
    struct breaches *found = judge->found;
    enum verdict verdict;

    judge->found = NULL;
    verdict = judge_value(judge, rules, value);
    judge->found = found;
    return verdict;
}

static inline bool
spend(struct judge *judge, size_t steps)
{
    judge->work -= (int64_t)steps;
    return judge->work > 0;
}

static inline bool
spend_on_text(struct judge *judge, const struct json *value)
{
    return spend(judge, 1 + value->size / BYTES_PER_STEP);
}

static enum verdict
run_out_of_memory(struct judge *judge)
{
    judge->failed = true;
    judge->work = 0;
    return VERDICT_UNKNOWN;
}

/* Whether looking further can neither change the verdict nor add to the list. */
static inline bool
is_final(const struct judge *judge, enum verdict verdict)
{
    return verdict == VERDICT_NO && (!judge->found || judge->found->count == MAX_BREACHES);
}

static enum verdict
report(struct judge *judge, const struct breach *breach)
{
    if (judge->found && judge->found->count < MAX_BREACHES)
        judge->found->items[judge->found->count++] = *breach;
    return VERDICT_NO;
}

static OUT_OF_LINE enum verdict
report_count(struct judge *judge, enum keyword keyword, const struct rules *rules,
             struct json *value, size_t count)
{
    return report(judge, &(struct breach){keyword, rules, value, .count = count});
}

static enum verdict
report_plain(struct judge *judge, enum keyword keyword, const struct rules *rules,
             struct json *value)
{
    return report_count(judge, keyword, rules, value, 0);
}

/* Most strings are spelled as they are, so that is tried first. */
static size_t
find_string(struct judge *judge, const struct lexicon *lexicon, const struct json *string)
{
    size_t number = string->has_escapes ? LEXICON_NONE : lexicon_find(lexicon, body_of(string));
    settle_str text;

    if (number != LEXICON_NONE || lexicon_count(lexicon) == 0)
        return number;
    text = text_of(string, &judge->scratch);
    return text.data == string->at + 1 ? LEXICON_NONE : lexicon_find(lexicon, text);
}

/* Puts a value's canonical form in the scratch buffer. False if it has none, or work ran out. */
static bool
spell_canonically(struct judge *judge, struct json *value)
{
    buf_clear(&judge->scratch);
    return spend_on_text(judge, value) && spend(judge, (size_t)value->span * TABLE_STEPS) &&
           canonical_add(&judge->scratch, value) && !judge->scratch.failed;
}

static enum verdict
is_chosen(struct judge *judge, const struct choices *choices, struct json *value)
{
    if (!(choices->types >> value->type & 1))
        return VERDICT_NO;
    if (value->type < JSON_NUMBER)
        return VERDICT_YES;
    if (value->type == JSON_STRING && spend_on_text(judge, value))
        return verdict_of(find_string(judge, &choices->strings, value) != LEXICON_NONE);
    if (value->type == JSON_STRING || !spell_canonically(judge, value))
        return VERDICT_UNKNOWN;
    return verdict_of(lexicon_find(&choices->others, buf_str(&judge->scratch)) != LEXICON_NONE);
}

static OUT_OF_LINE enum verdict
judge_choices(struct judge *judge, const struct rules *rules, struct json *value)
{
    enum verdict verdict = VERDICT_YES;

    for (const struct choices *choices = rules->choices; choices; choices = choices->next) {
        verdict = verdict_and(verdict, is_chosen(judge, choices, value));
        if (verdict == VERDICT_NO)
            return report(judge, &(struct breach){choices->keyword, rules, value,
                                                  .operand = choices->source});
    }
    return verdict;
}

static enum verdict
obeys(const struct decimal *number, const struct number_rule *rule)
{
    switch (rule->keyword) {
    case KEYWORD_MINIMUM:
        return verdict_of(decimal_compare(number, &rule->operand) >= 0);
    case KEYWORD_MAXIMUM:
        return verdict_of(decimal_compare(number, &rule->operand) <= 0);
    case KEYWORD_EXCLUSIVE_MINIMUM:
        return verdict_of(decimal_compare(number, &rule->operand) > 0);
    case KEYWORD_EXCLUSIVE_MAXIMUM:
        return verdict_of(decimal_compare(number, &rule->operand) < 0);
    default:
        return decimal_is_multiple(number, &rule->operand);
    }
}

static OUT_OF_LINE enum verdict
judge_number(struct judge *judge, const struct rules *rules, struct json *value)
{
    enum verdict verdict = VERDICT_YES;
    struct decimal number;

    if (!rules->number && rules->types & TYPES_NUMBER)
        return VERDICT_YES;
    if (!spend(judge, value->size) || !decimal_read(raw_of(value), &number))
        return VERDICT_UNKNOWN;
    if (!(rules->types & TYPES_NUMBER) && !decimal_is_integer(&number))
        return report_plain(judge, KEYWORD_TYPE, rules, value);
    for (const struct number_rule *rule = rules->number; rule; rule = rule->next) {
        verdict = verdict_and(verdict, obeys(&number, rule));
        if (verdict == VERDICT_NO)
            return report(judge,
                          &(struct breach){rule->keyword, rules, value, .operand = rule->source});
    }
    return verdict;
}

static size_t
count_characters(settle_str text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.size; i++)
        count += !utf8_is_continuation(text.data[i]);
    return count;
}

static OUT_OF_LINE enum verdict
judge_string(struct judge *judge, const struct rules *rules, struct json *value)
{
    const struct string_rules *string = rules->string;
    size_t bytes = body_of(value).size;
    bool has_fit_length =
        bytes <= string->length.most &&
        (bytes + LONGEST_CHARACTER - 1) / LONGEST_CHARACTER >= string->length.least;
    enum verdict verdict = VERDICT_YES;
    settle_str text;

    if (has_fit_length && !string->pattern)
        return VERDICT_YES;
    if (!spend_on_text(judge, value))
        return VERDICT_UNKNOWN;
    text = text_of(value, &judge->scratch);
    if (!has_fit_length) {
        size_t length = count_characters(text);

        if (!count_is_within(length, string->length))
            return report_count(
                judge, length < string->length.least ? KEYWORD_MIN_LENGTH : KEYWORD_MAX_LENGTH,
                rules, value, length);
    }
    if (string->pattern)
        verdict = matcher_search(&judge->matcher, string->pattern, text, &judge->work);
    if (verdict != VERDICT_NO)
        return verdict;
    return report(
        judge, &(struct breach){KEYWORD_PATTERN, rules, value, .operand = string->pattern_source});
}

static OUT_OF_LINE enum verdict
judge_uniqueness(struct judge *judge, const struct rules *rules, struct json *array)
{
    enum verdict verdict = VERDICT_YES;
    struct map seen = {0};
    size_t index = 0;

    JSON_EACH (item, array) {
        size_t earlier;

        if (!spell_canonically(judge, item)) {
            verdict = VERDICT_UNKNOWN;
            break;
        }
        earlier = map_get(&seen, buf_str(&judge->scratch));
        if (earlier != MAP_NONE) {
            verdict = report_count(judge, KEYWORD_UNIQUE_ITEMS, rules, item, earlier);
            break;
        }
        map_set(&seen, buf_str(&judge->scratch), index++);
    }
    if (seen.failed)
        run_out_of_memory(judge);
    map_fini(&seen);
    return verdict;
}

static OUT_OF_LINE enum verdict
judge_contains(struct judge *judge, const struct rules *rules, struct json *array)
{
    struct count_range range = rules->array->contained;
    size_t surely = 0, perhaps = 0;

    JSON_EACH (item, array) {
        enum verdict verdict;

        if (surely >= range.least && range.most == UINT32_MAX)
            break;
        if (!spend(judge, 1))
            return VERDICT_UNKNOWN;
        verdict = judge_quietly(judge, rules->array->contains, item);
        surely += verdict == VERDICT_YES;
        perhaps += verdict != VERDICT_NO;
    }
    if (perhaps < range.least)
        return report_count(judge, KEYWORD_CONTAINS, rules, array, perhaps);
    if (surely > range.most)
        return report_count(judge, KEYWORD_MAX_CONTAINS, rules, array, surely);
    return surely >= range.least && perhaps <= range.most ? VERDICT_YES : VERDICT_UNKNOWN;
}

static OUT_OF_LINE enum verdict
judge_array(struct judge *judge, const struct rules *rules, struct json *value)
{
    const struct array_rules *array = rules->array;
    enum verdict verdict = VERDICT_YES;
    size_t count = 0;

    JSON_EACH (item, value) {
        const struct rules *own =
            count < array->prefix.count ? array->prefix.items[count].rules : array->rest;

        if (!spend(judge, 1))
            return verdict_and(verdict, VERDICT_UNKNOWN);
        verdict = verdict_and(verdict, judge_value(judge, own, item));
        if (is_final(judge, verdict))
            return verdict;
        count++;
    }
    if (!count_is_within(count, array->count))
        return report_count(judge,
                            count < array->count.least ? KEYWORD_MIN_ITEMS : KEYWORD_MAX_ITEMS,
                            rules, value, count);
    if (array->contains)
        verdict = verdict_and(verdict, judge_contains(judge, rules, value));
    if (array->is_unique && count > 1 && !is_final(judge, verdict))
        verdict = verdict_and(verdict, judge_uniqueness(judge, rules, value));
    return verdict;
}

/* Whether a later member has the same name as this one. */
static enum verdict
is_overridden(struct judge *judge, struct json *object, struct json *key)
{
    struct buf own = {0};
    settle_str name = text_of(key, &own);
    enum verdict verdict = spend_on_text(judge, key) ? VERDICT_NO : VERDICT_UNKNOWN;

    while (verdict == VERDICT_NO && (key = json_next(object, key + 1)) != NULL)
        verdict = spend_on_text(judge, key)
                      ? verdict_of(str_equal(name, text_of(key, &judge->scratch)))
                      : VERDICT_UNKNOWN;
    if (own.failed)
        verdict = run_out_of_memory(judge);
    buf_fini(&own);
    return verdict;
}

/* Takes back the breaches of a member, from `listed` on, unless it surely counts (invariant 4). */
static OUT_OF_LINE enum verdict
review_member(struct judge *judge, struct json *object, struct json *key, size_t listed)
{
    enum verdict verdict = is_overridden(judge, object, key);

    if (verdict != VERDICT_NO && judge->found)
        judge->found->count = listed;
    return verdict;
}

/* Holds a member to each pattern that its name has. `is_known` becomes yes if there is one. */
static OUT_OF_LINE enum verdict
judge_by_patterns(struct judge *judge, const struct object_rules *object, struct json *key,
                  enum verdict *is_known)
{
    enum verdict verdict = VERDICT_YES;

    for (const struct pattern_property *each = object->patterns; each; each = each->next) {
        enum verdict applies;

        if (!spend_on_text(judge, key)) {
            *is_known = verdict_or(*is_known, VERDICT_UNKNOWN);
            return verdict_and(verdict, VERDICT_UNKNOWN);
        }
        applies = matcher_search(&judge->matcher, each->pattern, text_of(key, &judge->scratch),
                                 &judge->work);
        *is_known = verdict_or(*is_known, applies);
        if (applies != VERDICT_NO)
            verdict = verdict_and(verdict, applies == VERDICT_YES
                                               ? judge_value(judge, each->rules, key + 1)
                                               : VERDICT_UNKNOWN);
    }
    return verdict;
}

/* Judges a member by every keyword but `properties`, which may have declared it. */
static OUT_OF_LINE enum verdict
judge_member_further(struct judge *judge, const struct rules *rules, struct json *key,
                     bool is_declared)
{
    const struct object_rules *object = rules->object;
    enum verdict is_known = verdict_of(is_declared);
    enum verdict verdict = judge_quietly(judge, object->property_names, key);

    if (verdict == VERDICT_NO)
        return report_plain(judge, KEYWORD_PROPERTY_NAMES, rules, key);
    verdict = verdict_and(verdict, judge_by_patterns(judge, object, key, &is_known));
    if (is_known != VERDICT_NO || !object->additional)
        return verdict_and(verdict, object->additional ? is_known : VERDICT_YES);
    if (object->additional->types == 0)
        return report_plain(judge, KEYWORD_ADDITIONAL_PROPERTIES, rules, key);
    return verdict_and(verdict, judge_value(judge, object->additional, key + 1));
}

static OUT_OF_LINE enum verdict
report_missing(struct judge *judge, const struct rules *rules, struct json *value, uint64_t missing)
{
    for (size_t i = 0; i < REQUIRED_BITS && !is_final(judge, VERDICT_NO); i++)
        if (missing >> i & 1)
            report(judge, &(struct breach){KEYWORD_REQUIRED, rules, value,
                                           .operand = lexicon_word(&rules->object->required, i)});
    return VERDICT_NO;
}

/* Whether an object has these names from `first` on. `breach` says the rest if one is missing. */
static enum verdict
judge_presence(struct judge *judge, const struct map *present, const struct lexicon *names,
               size_t first, struct breach *breach)
{
    for (size_t i = first; i < lexicon_count(names); i++) {
        breach->operand = lexicon_word(names, i);
        if (!spend(judge, 2 + breach->operand.size / BYTES_PER_STEP))
            return VERDICT_UNKNOWN;
        if (map_get(present, breach->operand) == MAP_NONE)
            return report(judge, breach);
    }
    return VERDICT_YES;
}

static enum verdict
judge_present_names(struct judge *judge, const struct rules *rules, struct json *value,
                    const struct map *present)
{
    const struct object_rules *object = rules->object;
    struct breach breach = {KEYWORD_REQUIRED, rules, value, .count = present->count};
    enum verdict verdict;

    if (!count_is_within(present->count, object->count)) {
        breach.keyword =
            present->count < object->count.least ? KEYWORD_MIN_PROPERTIES : KEYWORD_MAX_PROPERTIES;
        return report(judge, &breach);
    }
    verdict = judge_presence(judge, present, &object->required, REQUIRED_BITS, &breach);
    for (const struct dependency *each = object->dependencies; each && !is_final(judge, verdict);
         each = each->next) {
        if (!spend(judge, 2 + each->name.size / BYTES_PER_STEP))
            return verdict_and(verdict, VERDICT_UNKNOWN);
        if (map_get(present, each->name) == MAP_NONE)
            continue;
        breach.keyword = each->keyword;
        breach.trigger = each->name;
        verdict = verdict_and(verdict, judge_presence(judge, present, &each->required, 0, &breach));
        verdict = verdict_and(verdict, judge_value(judge, each->rules, value));
    }
    return verdict;
}

/* Judges the keywords that need the set of an object's names. */
static OUT_OF_LINE enum verdict
judge_names(struct judge *judge, const struct rules *rules, struct json *value)
{
    enum verdict verdict = VERDICT_UNKNOWN;
    struct map present = {0};

    /* This path has by far the largest frames. */
    judge->depth++;
    JSON_EACH_MEMBER (key, value) {
        if (!spend(judge, TABLE_STEPS + key->size / BYTES_PER_STEP))
            break;
        map_set(&present, text_of(key, &judge->scratch), 0);
    }
    if (present.failed)
        run_out_of_memory(judge);
    if (judge->work > 0)
        verdict = judge_present_names(judge, rules, value, &present);
    judge->depth--;
    map_fini(&present);
    return verdict;
}

/* Names may repeat, so a count of members shows only that there is a property, or few enough. */
static bool
needs_names(const struct object_rules *object, size_t members)
{
    return object->dependencies || lexicon_count(&object->required) > REQUIRED_BITS ||
           members > object->count.most || object->count.least > MIN(members, (size_t)1);
}

/* Models mostly write members in the order of the schema, so `next` is tried first. */
static inline const struct property *
find_property(struct judge *judge, const struct object_rules *object, const struct json *key,
              size_t *next)
{
    static const struct property undeclared = {0};
    size_t number = *next;

    if (number >= lexicon_count(&object->names) || key->has_escapes ||
        !str_equal(lexicon_word(&object->names, number), body_of(key)))
        number = find_string(judge, &object->names, key);
    if (number == LEXICON_NONE)
        return &undeclared;
    *next = number + 1;
    return &object->properties[number];
}

static OUT_OF_LINE enum verdict
judge_object(struct judge *judge, const struct rules *rules, struct json *value)
{
    const struct object_rules *object = rules->object;
    uint64_t missing = object->required_bits;
    enum verdict verdict = VERDICT_YES;
    size_t count = 0, next = 0;

    JSON_EACH_MEMBER (key, value) {
        size_t listed = judge->found ? judge->found->count : 0;
        const struct property *property;
        enum verdict own;

        if (!spend_on_text(judge, key))
            return verdict_and(verdict, VERDICT_UNKNOWN);
        property = find_property(judge, object, key, &next);
        missing &= ~property->required_bit;
        count++;
        own = judge_value(judge, property->rules, key + 1);
        if (!property->rules || object->patterns || object->property_names)
            own =
                verdict_and(own, judge_member_further(judge, rules, key, property->rules != NULL));
        if (own == VERDICT_YES)
            continue;
        verdict = verdict_and(verdict,
                              own == VERDICT_NO ? review_member(judge, value, key, listed) : own);
        if (is_final(judge, verdict))
            return verdict;
    }
    if (missing)
        return report_missing(judge, rules, value, missing);
    return needs_names(object, count) ? verdict_and(verdict, judge_names(judge, rules, value))
                                      : verdict;
}

/*
 * Only through references can rules meet the same value twice, but then exponentially often. So
 * once a check has taken long, the latest verdicts are kept.
 */
static OUT_OF_LINE enum verdict
judge_with_memo(struct judge *judge, const struct rules *rules, struct json *value)
{
    struct memo *memo;
    enum verdict verdict;

    if (!judge->memos && !(judge->memos = calloc(MEMO_COUNT, sizeof *judge->memos)))
        return run_out_of_memory(judge);
    memo = &judge->memos[mix_bits(mix_bits((uintptr_t)rules) + (uintptr_t)value) % MEMO_COUNT];
    if (memo->rules == rules && memo->value == value &&
        (memo->verdict != VERDICT_NO || is_final(judge, VERDICT_NO)))
        return memo->verdict;
    verdict = judge_value(judge, rules, value);
    *memo = (struct memo){rules, value, verdict};
    return verdict;
}

/* Judges `anyOf`, for which one fitting alternative is enough, or `oneOf`. */
static OUT_OF_LINE enum verdict
judge_alternatives(struct judge *judge, enum keyword keyword, const struct rules *rules,
                   struct json *value)
{
    struct rules_list list =
        keyword == KEYWORD_ANY_OF ? rules->logic->any_of : rules->logic->one_of;
    size_t surely = 0, perhaps = 0;

    for (size_t i = 0; i < list.count && surely < 2; i++) {
        enum verdict verdict;

        if (!spend(judge, 1))
            return VERDICT_UNKNOWN;
        verdict = judge_quietly(judge, list.items[i].rules, value);
        if (verdict == VERDICT_YES && keyword == KEYWORD_ANY_OF)
            return verdict;
        surely += verdict == VERDICT_YES;
        perhaps += verdict != VERDICT_NO;
    }
    if (perhaps == 0 || surely > 1)
        return report_count(judge, keyword, rules, value, surely);
    return surely == perhaps ? VERDICT_YES : VERDICT_UNKNOWN;
}

static enum verdict
judge_condition(struct judge *judge, const struct logic_rules *logic, struct json *value)
{
    enum verdict holds = judge_quietly(judge, logic->condition, value);

    if (holds == VERDICT_UNKNOWN)
        return holds;
    return judge_value(judge, holds == VERDICT_YES ? logic->if_yes : logic->if_no, value);
}

static OUT_OF_LINE enum verdict
judge_logic(struct judge *judge, const struct rules *rules, struct json *value)
{
    const struct logic_rules *logic = rules->logic;
    enum verdict verdict = logic->ref && judge->work < judge->memo_from
                               ? judge_with_memo(judge, logic->ref, value)
                               : judge_value(judge, logic->ref, value);

    for (size_t i = 0; i < logic->all_of.count && !is_final(judge, verdict); i++) {
        if (!spend(judge, 1))
            return verdict_and(verdict, VERDICT_UNKNOWN);
        verdict = verdict_and(verdict, judge_value(judge, logic->all_of.items[i].rules, value));
    }
    if (logic->any_of.count > 0 && !is_final(judge, verdict))
        verdict = verdict_and(verdict, judge_alternatives(judge, KEYWORD_ANY_OF, rules, value));
    if (logic->one_of.count > 0 && !is_final(judge, verdict))
        verdict = verdict_and(verdict, judge_alternatives(judge, KEYWORD_ONE_OF, rules, value));
    if (logic->condition && (logic->if_yes || logic->if_no) && !is_final(judge, verdict))
        verdict = verdict_and(verdict, judge_condition(judge, logic, value));
    if (logic->negated && verdict != VERDICT_NO) {
        verdict = verdict_and(verdict, verdict_not(judge_quietly(judge, logic->negated, value)));
        if (verdict == VERDICT_NO)
            report_plain(judge, KEYWORD_NOT, rules, value);
    }
    return verdict;
}

static enum verdict
judge_by_type(struct judge *judge, const struct rules *rules, struct json *value)
{
    if (value->type == JSON_NUMBER && rules->types & (TYPES_NUMBER | TYPES_INTEGER))
        return judge_number(judge, rules, value);
    if (!(rules->types >> value->type & 1))
        return report_plain(judge, KEYWORD_TYPE, rules, value);
    if (value->type == JSON_STRING && rules->string)
        return judge_string(judge, rules, value);
    if (value->type == JSON_OBJECT && rules->object)
        return judge_object(judge, rules, value);
    if (value->type == JSON_ARRAY && rules->array)
        return judge_array(judge, rules, value);
    return VERDICT_YES;
}

static enum verdict
judge_fully(struct judge *judge, const struct rules *rules, struct json *value)
{
    enum verdict verdict;

    /*
     * OpenAPI's readers disagree on whether `nullable` also overrides keywords other than `type`.
     */
    if (judge->depth >= MAX_DEPTH || !spend(judge, 1) ||
        (rules->is_nullable && value->type == JSON_NULL))
        return VERDICT_UNKNOWN;
    judge->depth++;
    verdict = judge_by_type(judge, rules, value);
    if (rules->choices && verdict != VERDICT_NO)
        verdict = verdict_and(verdict, judge_choices(judge, rules, value));
    if (rules->logic && verdict != VERDICT_NO)
        verdict = verdict_and(verdict, judge_logic(judge, rules, value));
    judge->depth--;
    return rules->doubtful >> value->type & 1 ? verdict_and(verdict, VERDICT_UNKNOWN) : verdict;
}

void
judge_init(struct judge *judge, const struct json *whole)
{
    *judge = (struct judge){.work = BASE_WORK + WORK_PER_BYTE * (int64_t)whole->size};
    judge->memo_from = judge->work - PLAIN_WORK - PLAIN_WORK_PER_VALUE * (int64_t)whole->span;
}

bool
judge_finds_breach(struct judge *judge, const struct rules *rules, struct json *value,
                   struct breaches *found)
{
    bool breaks;

    if (found)
        found->count = 0;
    judge->found = found;
    breaks = judge_value(judge, rules, value) == VERDICT_NO;
    judge->found = NULL;
    assert(!found || breaks == (found->count > 0));
    return breaks;
}

settle_status
judge_fini(struct judge *judge)
{
    bool failed = judge->failed || judge->scratch.failed;

    free(judge->memos);
    buf_fini(&judge->scratch);
    return matcher_fini(&judge->matcher) != SETTLE_OK || failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

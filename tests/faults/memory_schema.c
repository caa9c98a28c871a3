/* Memory runs out while a schema is compiled, or a value is held to it. */
#include "oracle/describe.h"
#include "oracle/require.h"
#include "seeds.h"
#include "support/scratch.h"

static void
check_line(const settle_schema *schema, settle_str line, struct buf *outcome)
{
    char *breach;
    settle_status status = EXPOSED(settle_schema_check(schema, line.data, line.size, &breach));

    REQUIRE((status == SETTLE_ERR_INPUT) == (breach != NULL), "only a breach has words");
    describe_text(outcome, settle_status_text(status), str_of(breach));
    settle_free(breach);
}

static void
check_seed(const void *context, struct buf *outcome)
{
    settle_str rest = *(const settle_str *)context;
    settle_schema *schema = NULL;

    for (const char *end; (end = str_find(rest, STR("\n"))) != NULL;) {
        settle_str line = str_between(rest.data, end);

        if (schema)
            check_line(schema, line, outcome);
        else if (!SURVIVES(settle_schema_new(&schema, line.data, line.size, NULL)))
            break;
        rest = str_after(rest, line.size + 1);
    }
    settle_schema_free(schema);
}

Test(memory, schemas)
{
    starve_on_seeds("schema", check_seed);
}

#include "render.h"

#include "dialect/dialect.h"
#include "import/import.h"
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/sendable.h"
#include "plan/body.h"

void
render_sendable(struct buf *body, const struct chain *chain, settle_dialect dialect)
{
    struct target target = {.writer = dialect_of(dialect)->writer,
                            .origin = {dialect, STR(""), STR(OWN_MODEL)}};
    struct plan plan = {.target = &target};

    REQUIRE_OK(plan_make(&plan, chain));
    REQUIRE_OK(body_write(body, &plan, (struct body_settings){.max_tokens = 100}));
    plan_fini(&plan);
    require_sendable(dialect, buf_str(body));
}

static void
note_finding(const settle_finding *finding, void *findings)
{
    describe_text(findings, finding->kind, str_of(finding->message));
}

settle_status
import_noting(struct chain *chain, settle_str json, settle_dialect dialect, struct buf *findings)
{
    struct import_job job = {json, dialect, OWN_MODEL, note_finding, findings};
    struct buf error = {0};
    settle_status status = import_conversation(&job, chain, &error);

    if (status != SETTLE_OK) {
        REQUIRE(error.size > 0 && (status == SETTLE_ERR_INPUT || status == SETTLE_ERR_LIMIT),
                "an import is refused without a cause");
        describe_text(findings, "refusal", buf_str(&error));
    }
    buf_fini(&error);
    return status;
}

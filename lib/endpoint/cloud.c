#include "endpoint/cloud.h"

#include "endpoint/url.h"

/* Each of AWS's partitions has its own domain. The last row is for all other regions. */
static const struct {
    const char *region_prefix, *domain;
} partitions[] = {{"cn-", "amazonaws.com.cn"}, {"eusc-", "amazonaws.eu"}, {"", "amazonaws.com"}};

static settle_str
take_label(settle_str *host)
{
    return url_take_item(host, ".");
}

/* Anyone can own a bucket under s3.amazonaws.com or s3-eu-west-1.amazonaws.com, so neither fits. */
static bool
is_aws_region(settle_str label)
{
    settle_str rest = label, area = url_take_until(&rest, "-0123456789");

    return area.size > 0 && str_starts(rest, "-") && is_digit(label.data[label.size - 1]);
}

/* A private endpoint is ID.bedrock-runtime.REGION.vpce.amazonaws.com. */
static bool
bedrock_owns(settle_str host, settle_str *region)
{
    bool is_private = str_starts(host, "vpce-");
    settle_str service, label;

    if (is_private)
        take_label(&host);
    service = take_label(&host);
    label = take_label(&host);
    if ((!str_is(service, "bedrock-runtime") && !str_is(service, "bedrock-runtime-fips")) ||
        !is_aws_region(label) || (is_private && !str_is(take_label(&host), "vpce")))
        return false;
    for (size_t i = 0; i < COUNT_OF(partitions); i++) {
        if (str_is(host, partitions[i].domain)) {
            *region = label;
            return true;
        }
    }
    return false;
}

static void
write_bedrock_base_url(struct buf *url, settle_str region)
{
    size_t i = 0;

    while (!str_starts(region, partitions[i].region_prefix))
        i++;
    buf_printf(url, "https://bedrock-runtime.%s.%s", region.data, partitions[i].domain);
}

static bool
vertex_owns(settle_str host, settle_str *region)
{
    settle_str first = take_label(&host), rest = host, second = take_label(&rest);

    if (str_is(first, "aiplatform") && str_is(host, "googleapis.com"))
        *region = STR("global");
    else if (str_is(first, "aiplatform") && str_is(rest, "rep.googleapis.com"))
        *region = second;
    else if (str_ends(first, "-aiplatform") && str_is(host, "googleapis.com"))
        *region = str_prefix(first, first.size - strlen("-aiplatform"));
    else
        return false;
    return true;
}

static void
write_vertex_base_url(struct buf *url, settle_str region)
{
    if (str_is(region, "global"))
        buf_add_text(url, "https://aiplatform.googleapis.com");
    else if (str_is(region, "us") || str_is(region, "eu"))
        buf_printf(url, "https://aiplatform.%s.rep.googleapis.com", region.data);
    else
        buf_printf(url, "https://%s-aiplatform.googleapis.com", region.data);
}

const struct cloud bedrock_cloud = {.id = SETTLE_CLOUD_BEDROCK,
                                    .title = "Bedrock",
                                    .owns = bedrock_owns,
                                    .write_base_url = write_bedrock_base_url,
                                    .signing_service = "bedrock",
                                    .claude_dialect = SETTLE_DIALECT_ANTHROPIC,
                                    .other_dialect = SETTLE_DIALECT_BEDROCK};

const struct cloud vertex_cloud = {.id = SETTLE_CLOUD_VERTEX,
                                   .title = "Vertex",
                                   .owns = vertex_owns,
                                   .write_base_url = write_vertex_base_url,
                                   .claude_dialect = SETTLE_DIALECT_ANTHROPIC,
                                   .other_dialect = SETTLE_DIALECT_GEMINI};

const struct cloud *
cloud_of(settle_cloud id)
{
    switch (id) {
    case SETTLE_CLOUD_BEDROCK:
        return &bedrock_cloud;
    case SETTLE_CLOUD_VERTEX:
        return &vertex_cloud;
    default:
        return NULL;
    }
}

const char *
settle_cloud_name(settle_cloud cloud)
{
    static const char *const names[] = {SETTLE_CLOUDS(NAME_ROW)};

    return NAME_IN(names, cloud);
}

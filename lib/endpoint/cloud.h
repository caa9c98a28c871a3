/* The hosts of the clouds, which have one for each region. */
#ifndef ENDPOINT_CLOUD_H
#define ENDPOINT_CLOUD_H

#include "base/buf.h"

#include <settle/config.h>

struct cloud {
    settle_cloud id;
    const char *title;
    /* Whether a host can only be its own. If so, `*region` gets the region that it is in. */
    bool (*owns)(settle_str host, settle_str *region);
    void (*write_base_url)(struct buf *url, settle_str region);
    const char *signing_service; /* Its name in AWS's signatures; NULL if it takes none. */
    /* The dialects for Claude and for any other model, where the caller names none. */
    settle_dialect claude_dialect, other_dialect;
};

extern const struct cloud bedrock_cloud, vertex_cloud;

/* NULL for SETTLE_CLOUD_AUTO, and past the last. */
const struct cloud *cloud_of(settle_cloud id);

static inline bool
cloud_owns(const struct cloud *cloud, settle_str host)
{
    settle_str region;

    return cloud && cloud->owns(host, &region);
}

#endif

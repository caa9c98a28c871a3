/* What a model's name says about it, on whichever server. */
#ifndef ENDPOINT_FAMILY_H
#define ENDPOINT_FAMILY_H

#include "base/str.h"

enum lineage { LINEAGE_OTHER, LINEAGE_CLAUDE, LINEAGE_GPT, LINEAGE_GEMINI };

/* How deeply a model thinks, from the least up. */
enum depth { DEPTH_OFF, DEPTH_BETWEEN_TOOLS, DEPTH_MINIMAL, DEPTH_LOW, DEPTH_MEDIUM, DEPTH_HIGH };

/* How a model differs from one that takes each setting as its dialect spells it. */
enum quirk {
    QUIRK_NO_EFFORT = 1 << 0,      /* It does not think, or has one depth only. */
    QUIRK_BUDGETED = 1 << 1,       /* Its depth is a number of tokens, and not a word. */
    QUIRK_SHOWS_THINKING = 1 << 2, /* It need not be asked to. */
    QUIRK_UNFORCED = 1 << 3,       /* It rejects a forced call. */
    QUIRK_SCHEMA_BARS_TOOLS = 1 << 4,
    QUIRK_TOOLS_BAR_THINKING = 1 << 5, /* This holds in openai-chat at its provider. */
    QUIRK_CACHE_RETENTION = 1 << 6     /* Long caching has the older spelling. */
};

/* Zeroed, it is a model of which nothing is known. */
struct family {
    enum lineage lineage;
    enum depth least_depth;
    unsigned quirks;
    unsigned traits;      /* Those of traits.h that come with the model. */
    int32_t least_budget; /* With QUIRK_BUDGETED, the fewest tokens above 0. */
    int32_t most_output;  /* 0 unless it is below a default limit. */
};

/* A name may have a gateway's prefix and a date. An unknown one is its lineage's newest. */
struct family family_of(settle_str model);

/* That family's lineage, found more quickly. */
enum lineage family_lineage(settle_str model);

/* The dialect of a provider's own models by their own names, or SETTLE_DIALECT_AUTO. */
settle_dialect family_dialect(settle_str model);

#endif

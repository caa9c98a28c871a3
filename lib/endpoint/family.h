/* What a model's name says about it, on whichever server. */
#ifndef ENDPOINT_FAMILY_H
#define ENDPOINT_FAMILY_H

#include "base/str.h"

/* Those of traits.h that come with the model. */
unsigned family_traits(settle_str model);

/* The dialect of a provider's own models, or SETTLE_DIALECT_AUTO. */
settle_dialect family_dialect(settle_str model);

#endif

/* Makes a conversation that can be sent of what another client left, and says what was wrong. */
#ifndef IMPORT_MEND_H
#define IMPORT_MEND_H

#include "import/collect.h"

/* Moves what the importer has found to `chain`, mended. */
void import_mend(struct importer *importer, struct chain *chain);

#endif

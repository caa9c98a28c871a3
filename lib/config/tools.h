/* Reading a caller's declarations of tools, in any provider's spelling or in MCP's. */
#ifndef CONFIG_TOOLS_H
#define CONFIG_TOOLS_H

#include "message/setup.h"

/* Adds them to a setup. SETTLE_ERR_INPUT comes with its cause in `error`. */
settle_status tools_read(settle_message *tools, struct json *root, struct buf *error);

#endif

/*
 * A call gone astray: one that a model wrote as text, since its server failed to read it as a call.
 */
#ifndef CHECK_ASTRAY_H
#define CHECK_ASTRAY_H

#include "base/str.h"

/* The tool that is named by the envelope that a text ends in; empty if it ends in none. */
settle_str astray_tool(settle_str text);

#endif

/* The form in which a target gets a tool and its calls: free-form if it can, else a function's. */
#ifndef PLAN_FORMS_H
#define PLAN_FORMS_H

#include "plan/plan.h"

/* The form that a tool is declared in. With INPUT_JSON, it goes with its schema. */
enum input_form tool_wire_form(const struct target *target, const struct tool *tool);

/* Notes which of a plan's tools are declared as free-form. */
void plan_note_forms(struct plan *plan);

/*
 * A call in the form that it is sent in. An answer that goes back to its origin keeps its forms,
 * and any other takes those of the declarations.
 */
struct call fit_form(struct plan *plan, struct call call, const struct origin *origin);

/* The call with its input as a JSON object. */
struct call call_as_function(struct arena *arena, struct call call);

#endif

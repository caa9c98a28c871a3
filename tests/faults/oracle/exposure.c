#include "oracle/exposure.h"

bool is_exposed, has_been_starved, has_run_out;

settle_status
end_exposure(settle_status status)
{
    is_exposed = false;
    has_run_out |= status == SETTLE_ERR_NOMEM;
    return status;
}

#include "binding.h"

static const char *
class_of_fault(settle_fault_kind kind)
{
    switch (kind) {
    case SETTLE_FAULT_AUTH:
    case SETTLE_FAULT_BILLING:
        return "AuthError";
    case SETTLE_FAULT_RATE_LIMIT:
    case SETTLE_FAULT_QUOTA:
        return "RateLimitError";
    case SETTLE_FAULT_OVERLOADED:
    case SETTLE_FAULT_SERVER:
        return "ServerError";
    case SETTLE_FAULT_CONNECT:
    case SETTLE_FAULT_RESET:
    case SETTLE_FAULT_CUT:
    case SETTLE_FAULT_CERTIFICATE:
        return "NetworkError";
    case SETTLE_FAULT_TIMEOUT:
    case SETTLE_FAULT_STALL:
    case SETTLE_FAULT_DEADLINE:
        return "TimeoutError";
    case SETTLE_FAULT_BAD_REQUEST:
    case SETTLE_FAULT_UNKNOWN_MODEL:
    case SETTLE_FAULT_OVERFLOW:
    case SETTLE_FAULT_LIMIT_TOO_HIGH:
    case SETTLE_FAULT_STALE_REASONING:
        return "BadRequestError";
    case SETTLE_FAULT_FILTERED:
        return "RefusalError";
    case SETTLE_FAULT_VETOED:
        return "VetoError";
    default:
        return "AnswerError";
    }
}

const char *
binding_error_class(settle_status status, const settle_fault *fault)
{
    switch (status) {
    case SETTLE_ERR_FAULT:
        return fault ? class_of_fault(fault->kind) : "FaultError";
    case SETTLE_ERR_USAGE:
    case SETTLE_ERR_INPUT:
    case SETTLE_ERR_LIMIT:
    case SETTLE_ERR_UNSUPPORTED:
        return "UsageError";
    case SETTLE_ERR_NOT_FOUND:
        return "NotFoundError";
    case SETTLE_ERR_CONFLICT:
        return "ConflictError";
    case SETTLE_ERR_BUSY:
        return "BusyError";
    case SETTLE_ERR_STORE:
        return "StoreError";
    case SETTLE_ERR_CANCELLED:
        return "CancelledError";
    default:
        return "SettleError";
    }
}

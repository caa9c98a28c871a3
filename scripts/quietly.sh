# shellcheck shell=sh

# Runs a command, and shows its output only if it fails.
quietly() {
    quiet_output=$("$@" 2>&1) && return
    printf '%s\n' "$quiet_output" >&2
    return 1
}

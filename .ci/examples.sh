# Builds the programs of docs/examples in the current folder, and runs them against `settle serve`.
# The stage that sources it sets `examples` and `traces`, their folders, and has an install in use.
# shellcheck shell=bash disable=SC2154

strict=(-Wall -Wextra -Wpedantic -Werror)

# compile EXAMPLE PACKAGES [CC_ARGUMENT]... builds ./EXAMPLE with pkg-config alone.
compile() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$2")
    cc "${strict[@]}" -o "$1" "$examples/$1.c" "${@:3}" "${flags[@]}"
}

# answers PROGRAM [ARGUMENT]... succeeds if it gets its answer from `settle serve` "${responses[@]}".
answers() {
    local url server output
    read -r url < <(exec settle serve "${responses[@]}")
    server=$!
    output=$(env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" \
        "$1" "$url" claude-test "${@:2}" 2>&1) || output+=" (exit status $?)"
    kill "$server"
    [[ $output == *'is the longer.' ]] || fail "$1 gave no answer: $output"
}

# run_agent PROGRAM
run_agent() {
    local responses=("cut:50%:$traces/calls.sse" "$traces/calls.sse" "$traces/answer.sse")
    answers "$1" "$(mktemp -d -p .)/history" "Which is longer?"
}

# run_once PROGRAM [ARGUMENT]... is for an example that runs one turn.
run_once() {
    local responses=("$traces/answer.sse")
    answers "$@" "Which is longer?"
}

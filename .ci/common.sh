# Counting and timing for the scripts in this folder. Source it from the repository's root.

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 MSBUILDTERMINALLOGGER=off

# Outside the checkout, so that it survives a clean.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/normalized-sync
dotnet8_prefix=$cache/dotnet8
export NORMALIZEDSYNC_TEST_DOTNET8=${NORMALIZEDSYNC_TEST_DOTNET8:-$dotnet8_prefix/lib/dotnet/dotnet}

test_bin=$PWD/artifacts/bin

passed=0
failed=0
last_status=0
summary=()
failures=()

# check NAME COMMAND...
# Counts the command as one check, or as many as its last line says if that is "N passed, N failed".
check() {
    local name=$1 started=$SECONDS log ok=0 bad=0
    shift
    log=$(mktemp)
    echo "==> $name"

    # Through a file, not a pipe: a build server that outlives the command would keep a pipe open.
    "$@" >"$log" 2>&1 </dev/null
    last_status=$?
    sed 's/^/    /' "$log"

    if [[ $(tr -d '\r' <"$log" | tail -n 1) =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
        ok=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
    elif ((last_status == 0)); then
        ok=1
    fi
    if ((bad == 0 && (last_status != 0 || ok == 0))); then
        bad=1
    fi
    ((bad == 0)) || failures+=("The end of $name:" "$(tail -n 60 "$log" | sed 's/^/    /')")
    rm -f "$log"

    passed=$((passed + ok))
    failed=$((failed + bad))
    summary+=("$(printf '%-24s %5d s %7d ok %5d not ok' "$name" $((SECONDS - started)) "$ok" "$bad")")
    echo "<== ${summary[-1]}"
}

# skip NAME REASON
skip() {
    summary+=("$(printf '%-24s skipped: %s' "$1" "$2")")
}

# require_functions PREFIX NAME...
require_functions() {
    local prefix=$1 name
    for name in "${@:2}"; do
        if ! declare -F "${prefix}_$name" >/dev/null; then
            echo "There is no $prefix '$name'. Choose from: $(compgen -A function "${prefix}_" | sed "s/^${prefix}_//" | xargs)" >&2
            exit 2
        fi
    done
}

# Failures are repeated, since the end of a long log may be all that is kept.
finish() {
    printf '%s\n' "" "${failures[@]}" "${summary[@]}"
    echo "$passed passed, $failed failed"
    exit $((failed > 0))
}

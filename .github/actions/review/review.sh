#!/usr/bin/env bash
# Reviews the checkout, writes the job's summary and outputs, and exits as the review did.
set -euo pipefail

cli=$(dirname "$0")/../../../dist/cli.js
words=$RUNNER_TEMP/unprimed-requirements.md
sarif=$RUNNER_TEMP/unprimed.sarif

# A template's comments are not the author's words.
# shellcheck disable=SC2016
node -p '`${process.env.REVIEW_TITLE}\n\n${process.env.REVIEW_BODY}`.replace(/<!--.*?-->/gs, "")' >"$words"

flags=(--base "$REVIEW_BASE" --requirements "$words" --format sarif)
while read -r flag; do [ -z "$flag" ] || flags+=("$flag"); done <<<"$REVIEW_FLAGS"
[ -n "$OPENAI_API_KEY" ] || [[ $REVIEW_FLAGS == *--base-url* ]] || flags+=(--no-model)

# Test output is printed here, and must not pass for the runner's own commands.
pause=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$pause"
status=0
node "$cli" review "${flags[@]}" >"$sarif" || status=$?
echo "::$pause::"

verdicts=(accept revise needs-human)
if [ "$status" -lt 3 ]; then
  node "$cli" show --format markdown >>"$GITHUB_STEP_SUMMARY"
  printf 'verdict=%s\nsarif=%s\n' "${verdicts[status]}" "$sarif" >>"$GITHUB_OUTPUT"
fi
exit "$status"

#!/usr/bin/env bash
# Runs the suite, puts its report in the job's summary, and exits as it did.
set -uo pipefail

report="$REPORT_FOLDER/report"
args=(--json "$report.json" --junit "$report.xml" --html "$report.html")
if [[ -n "${BASELINE:-}" ]]; then args+=(--baseline "$BASELINE"); fi
if [[ -n "${MAX_MESSAGES:-}" ]]; then args+=(--max-messages "$MAX_MESSAGES"); fi
while read -r line; do
  if [[ -n "$line" ]]; then args+=("$line"); fi
done <<<"${MORE_ARGS:-}"
mkdir -p "$REPORT_FOLDER"

# The report quotes the server, whose words must not be taken for commands to the runner. Errors join it in one
# stream, so that they stay between the two marks and reach the summary.
resume="resume-$RANDOM$RANDOM$RANDOM"
echo "::stop-commands::$resume"
node "$GITHUB_ACTION_PATH/../../../packages/cli/bin/a2a-es.js" conformance "${args[@]}" -- "$AGENT_URL" 2>&1 |
  tee "$report.txt"
status=${PIPESTATUS[0]}
echo "::$resume::"

# Indented, it is a code block in Markdown.
sed 's/^/    /' "$report.txt" >>"$GITHUB_STEP_SUMMARY"
verdicts=(pass fail could-not-run)
echo "verdict=${verdicts[status]:-could-not-run}" >>"$GITHUB_OUTPUT"
exit "$status"

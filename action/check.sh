#!/usr/bin/env bash
# Runs `simsched diff` for the GitHub Action, and exits as it does.
set -euo pipefail

reports=$(mktemp -d "$RUNNER_TEMP/simsched.XXXXXX")
status=error
echo "### ❌ simsched could not check this change. The job's log says why." >"$reports/diff.md"
# shellcheck disable=SC2329 # The trap calls it.
finish() {
  cat "$reports/diff.md" >>"$GITHUB_STEP_SUMMARY"
  printf 'status=%s\nreports=%s\n' "$status" "$reports" >>"$GITHUB_OUTPUT"
}
trap finish EXIT

base=${DIFF_BASE:?this event has no base, so set the input base}
# A checkout has one commit, unless the workflow asks for more.
if ! git rev-parse --quiet --verify --end-of-options "$base^{commit}" >/dev/null; then
  git fetch --quiet --no-tags --depth=1 --end-of-options origin "${base#origin/}"
  base=$(git rev-parse FETCH_HEAD)
fi

read -r -d '' -a words <<<"$DIFF_ARGS" || true
while IFS= read -r file; do
  if [ -n "$file" ]; then words+=(--cluster "$file"); fi
done <<<"$DIFF_CLUSTER"
for extension in md json xml html; do words+=(--out "$reports/diff.$extension"); done

code=0
node "$GITHUB_ACTION_PATH/dist/simsched.js" diff --base "$base" "${words[@]}" -- "$DIFF_PATH" || code=$?
case $code in
  0) status=ok ;;
  1) status=failed ;;
  3) status=inconclusive ;;
esac
exit "$code"

#!/usr/bin/env bash
# Keeps one comment on the pull request for each path and cluster.
set -euo pipefail

marker="<!-- simsched $(git hash-object --stdin <<<"$DIFF_PATH $DIFF_CLUSTER") -->"
printf '%s\n' "$marker" | cat - "$REPORTS/diff.md" >"$REPORTS/comment.md"
issues="repos/$GITHUB_REPOSITORY/issues"

post() {
  local ids
  ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
  if [ -n "$ids" ]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$REPORTS/comment.md"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$REPORTS/comment.md"
  fi
}

# The token of a fork's pull request cannot write, and that is no fault of the change.
post || echo "::warning::simsched could not comment, which needs pull-requests: write. The job's summary has the report."

#!/bin/bash
# Keeps the map in one comment on a pull request, known by its author and its first line.
set -euo pipefail
issues=repos/$GITHUB_REPOSITORY/issues
ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- retryvet map -->"))) | .id'
id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | tail -n 1)
if [[ -n $id ]]; then
	gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$MAP"
else
	gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$MAP"
fi

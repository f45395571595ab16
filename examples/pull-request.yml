# Save as .github/workflows/bias-audit-review.yml. It audits a pull request's lists against the live ones, and
# keeps one comment with the brief up to date. `make lists` stands for your own step, which writes the four files,
# with the algorithms `live` and `candidate` in lists.parquet. A pull request from a fork may not comment.
name: bias-audit-review

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt
      - run: make lists

      - name: Audit and comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          status=0
          bias-audit check --interactions orders.parquet --items products.parquet --served-lists lists.parquet \
            --users users.parquet --group gender --set compare_to=live \
            --format brief --report audit.html > summary.md || status=$?
          if [ "$status" -gt 1 ]; then
            echo "The audit could not run. See the log of this check." > summary.md
          fi
          cat summary.md >> "$GITHUB_STEP_SUMMARY"
          # Other bots comment under the same account, so ours is found by a marker.
          marker='<!-- bias-audit -->'
          { echo "$marker"; cat summary.md; } > comment.md
          comment() {
            ids=$(gh api "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --paginate \
              --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id") || return
            if [ -n "$ids" ]; then
              gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids##*$'\n'}" --field body=@comment.md
            else
              gh pr comment "$NUMBER" --body-file comment.md
            fi
          }
          comment || echo "::warning::Could not comment."
          exit "$status"

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bias-audit-report
          path: audit.html

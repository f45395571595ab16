# Save as .github/workflows/bias-audit.yml in a project that `bias-audit init` wrote, beside a
# requirements.txt that installs bias-audit. Keep the repository private if the audit is.
name: bias-audit

on:
  schedule:
    - cron: "30 2 * * *"
  workflow_dispatch:

concurrency: bias-audit

permissions:
  actions: read
  contents: read

jobs:
  refresh:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt

      # audit.duckdb holds the history. An artifact lasts 90 days; a cache can vanish any time.
      - name: Restore the last published audit
        shell: bash  # With pipefail, so that a failed request is not taken for a first run.
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          kept=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/artifacts?name=bias-audit" \
            --jq '.artifacts[] | select(.workflow_run.head_branch == env.GITHUB_REF_NAME
              and .workflow_run.head_repository_id == .workflow_run.repository_id)
              | "\(.created_at) \(.expired) \(.workflow_run.id)"' | sort)
          run_id=$(awk '$2 == "false" { id = $3 } END { print id }' <<< "$kept")
          if [ -n "$run_id" ]; then
            gh run download "$run_id" --name bias-audit --dir output
          elif [ -n "$kept" ]; then
            echo "::warning::The last audit has expired, so history starts afresh with this run."
          fi

      - name: Refresh
        id: refresh
        run: |
          status=0
          bias-audit refresh || status=$?
          if [ "$status" -le 1 ]; then
            echo "published=true" >> "$GITHUB_OUTPUT"
            cat output/summary.md >> "$GITHUB_STEP_SUMMARY"
          fi
          exit "$status"

      - name: Keep the audit, even after a breach
        if: ${{ !cancelled() && steps.refresh.outputs.published == 'true' }}
        uses: actions/upload-artifact@v4
        with:
          name: bias-audit
          overwrite: true
          path: |
            output/audit.duckdb
            output/findings.json
            output/repairs/
            output/report/

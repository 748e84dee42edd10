name: Lemmata
description: A first reader for LaTeX mathematics. Reviews pull requests and sets the commit status "lemmata".
branding:
  icon: book-open
  color: blue

# There is no input for models, paths or the gate: a pull request can edit its own workflow,
# so those come from lemmata.toml on the base branch.
inputs:
  anthropic_api_key:
    description: Key for Anthropic models. Without the key of a selected provider, no proof is read.
    required: false
  openai_api_key:
    description: Key for OpenAI models.
    required: false
  github_token:
    description: A workflow, App or personal token that may write contents, pull requests and statuses.
    required: false
    default: ${{ github.token }}
  review_drafts:
    description: With "false", a draft gets only the source checks until it is ready or someone asks.
    required: false
    default: "true"

outputs:
  verdict:
    description: pass, fail or incomplete. Empty if the event called for no review.
    value: ${{ steps.review.outputs.verdict }}
  status:
    description: success, failure or error. Unlike the verdict, it also waits for a required sign-off.
    value: ${{ steps.review.outputs.status }}
  commit:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.commit }}
  findings:
    description: The number of open findings that belong to the change.
    value: ${{ steps.review.outputs.findings }}
  blocking:
    description: How many of those block a merge.
    value: ${{ steps.review.outputs.blocking }}
  cost:
    description: What this run spent on models, in US dollars.
    value: ${{ steps.review.outputs.cost }}
  report_url:
    description: The report on the records branch.
    value: ${{ steps.review.outputs.report_url }}
  report_hash:
    description: The report's SHA-256.
    value: ${{ steps.review.outputs.report_hash }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
      with:
        python-version: "3.13"
        update-environment: false

    # Every step runs in the Action's own folder, where no module, uv.toml or
    # .python-version of the paper's checkout can be found.
    - name: Install Lemmata
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash .github/install.sh "$PYTHON" "$RUNNER_TEMP/lemmata"

    - id: review
      name: Review
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        ANTHROPIC_API_KEY: ${{ inputs.anthropic_api_key || env.ANTHROPIC_API_KEY }}
        OPENAI_API_KEY: ${{ inputs.openai_api_key || env.OPENAI_API_KEY }}
        GITHUB_TOKEN: ${{ inputs.github_token }}
        LEMMATA_REVIEW_DRAFTS: ${{ inputs.review_drafts }}
      # Without exec, a cancellation would reach only the shell.
      run: exec "$RUNNER_TEMP/lemmata/bin/lemmata" action

    - name: Finish for a review that was killed
      if: ${{ always() && steps.review.outcome != 'success' && steps.review.outcome != 'skipped' }}
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        GITHUB_TOKEN: ${{ inputs.github_token }}
      run: exec "$RUNNER_TEMP/lemmata/bin/lemmata" action --after-kill

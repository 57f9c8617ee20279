name: Unprimed review
description: Reviews a pull request against its description in a fresh context, and uploads SARIF.

inputs:
  api-key:
    description: The model's key. Without one, only the tests and checks run.
    default: ''
  flags:
    description: Further flags for `unprimed review`, one word a line.
    default: ''
  upload:
    description: Whether to upload the findings to code scanning.
    default: 'true'

outputs:
  verdict:
    description: accept, revise or needs-human.
    value: ${{ steps.review.outputs.verdict }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build Unprimed
      shell: bash
      run: node "$GITHUB_ACTION_PATH/../../../scripts/build.js" cli
    - name: Review
      id: review
      shell: bash
      # The pull request's words travel as variables, so that no shell ever reads them as code.
      env:
        OPENAI_API_KEY: ${{ inputs.api-key }}
        REVIEW_FLAGS: ${{ inputs.flags }}
        REVIEW_BASE: ${{ github.event.pull_request.base.sha }}
        REVIEW_TITLE: ${{ github.event.pull_request.title }}
        REVIEW_BODY: ${{ github.event.pull_request.body }}
      run: bash "$GITHUB_ACTION_PATH/review.sh"
    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload == 'true' && steps.review.outputs.sarif }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.review.outputs.sarif }}
        category: unprimed

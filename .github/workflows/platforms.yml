# The product as a user meets it on each system. The tests themselves need a POSIX shell: see .ci/run.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  render:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    env:
      # With a space and an accent, as in many a user's profile.
      PCAREPORT_CACHE: ${{ github.workspace }}/Zoë Smith/cache
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install .
      - run: pcareport setup
      - run: pcareport render reports/data/iris.csv --to html,pdf,docx
      - run: pcareport project reports/iris/model.json reports/data/iris.csv -o scores.csv
      - run: pcareport site
      - name: Render a document with the shortcode
        run: |
          pcareport init "Zoë Smith/notes"
          pcareport quarto render "Zoë Smith/notes/pca.qmd"

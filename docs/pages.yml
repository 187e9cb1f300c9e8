# Save as .github/workflows/pages.yml, in a repository that has a pcareport.toml and its data.
name: Publish the reports

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install pcareport
        env:
          # A repository variable: the git URL of pcareport, with a commit, as git+https://HOST/PATH@COMMIT
          SOURCE: ${{ vars.PCAREPORT_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable PCAREPORT_SOURCE}"
      - run: pcareport render
      - run: pcareport site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

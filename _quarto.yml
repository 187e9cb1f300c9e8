# The website over the examples. Build it with: uv run pcareport quarto render
project:
  type: website
  output-dir: _site
  # pcareport makes every page, with the website settings below.
  render: ["!*"]
  pre-render: pcareport render reports/data/iris.csv reports/data/penguins.csv reports/data/wine.csv
  post-render: pcareport site reports --config _quarto.yml

website:
  title: Example reports
  description: Three public datasets, each analysed and written up by one pcareport command.
  page-footer:
    left: >-
      Data: Anderson (1935) and Fisher (1936); Gorman, Williams and Fraser (2014);
      Aeberhard and Forina (1991), CC BY 4.0. Made with pcareport and Quarto.

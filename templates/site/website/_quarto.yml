project:
  type: website
  output-dir: _site
  render: [index.qmd]

website:
  title: PCA reports
  description: Principal component analyses, one for each dataset.
  favicon: favicon.svg
  navbar:
    collapse: false
    pinned: true
  search:
    type: overlay
    limit: 40
  page-footer:
    left: Made with pcareport and Quarto.

format:
  html:
    theme: [default, site.scss]
    css: fonts.css
    include-after-body: filter.html
    html-math-method: mathml
    anchor-sections: false
    code-copy: false
    toc: false
    grid:
      body-width: 960px
      sidebar-width: 0px
      margin-width: 0px

project:
  type: website
  output-dir: _site
  render: [index.qmd]

# pcareport adds the title, the description and the footer, in the site's language.
website:
  favicon: favicon.svg
  navbar:
    collapse: false
    pinned: true
  search:
    type: overlay
    limit: 40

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

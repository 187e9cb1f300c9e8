#import "theme/pages.typ": paginated

#let report(title: none, subtitle: none, byline: none, emblem: none, emblem-alt: none, lang: "en", accent: black, brand: (:), body) = {
  let fonts(role, ..usual) = brand.at("fonts", default: (:)).at(role, default: ()) + usual.pos()
  let colour(role, usual) = {
    let own = brand.at("colours", default: (:)).at(role, default: none)
    if own == none { usual } else { rgb(own) }
  }
  let sans = fonts("base", "Source Sans Pro", "Libertinus Serif")
  let display = fonts("headings", ..sans)
  let ink = colour("foreground", rgb("1d2329"))
  let muted = rgb("56606a")

  set document(title: title)
  set text(font: fonts("base", "Libertinus Serif"), size: 10pt, fill: ink, lang: lang, hyphenate: false)
  set par(leading: 0.6em, spacing: 0.95em, justify: true)
  set list(indent: 0.3em, spacing: 0.75em)
  set page(fill: colour("background", auto), footer: context {
    set text(font: sans, size: 8.5pt, fill: muted)
    set par(justify: false)
    grid(columns: (1fr, auto), column-gutter: 2em, title, counter(page).display("1 / 1", both: true))
  })

  set heading(numbering: "1")
  show heading: set text(font: display, weight: "semibold", fill: colour("headings", ink))
  show heading: set par(justify: false)
  show heading.where(level: 1): set text(size: 14pt, fill: colour("headings", accent))
  show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
  show heading.where(level: 2): set text(size: 11.5pt)
  show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)
  show ref: set text(fill: colour("link", accent))
  show raw: set text(font: fonts("monospace", "DejaVu Sans Mono"), size: 8.5pt)
  show raw.where(block: true): set block(fill: rgb("f4f6f8"))
  show raw.where(block: true): set par(justify: false)
  show raw.where(block: false): box
  show quote.where(block: true): set block(above: 0.9em, below: 0.9em)
  show quote.where(block: true): it => block(
    inset: (left: 1em, y: 0.3em),
    stroke: (left: 2pt + rgb("d5dae0")),
    it.body,
  )

  show figure: set block(above: 1.2em, below: 1.2em)
  show figure.caption: it => block(width: 100%, sticky: it.position == top, above: 0.7em, below: 0.7em, {
    set align(left)
    set par(justify: false, leading: 0.5em)
    set text(font: sans, size: 9pt, fill: muted)
    text(fill: ink, weight: "semibold")[#it.supplement #context it.counter.display(it.numbering).]
    h(0.4em)
    it.body
  })

  // A table that cannot break overprints the foot of the page.
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show table: it => block(
    width: 100%,
    stroke: (y: 0.8pt + ink),
    inset: (y: 1pt),
    above: 0.7em,
    below: 0.7em,
    it,
  )
  // The gutters take up the spare width, so that every table spans the text.
  set table(inset: (x: 4.5pt, y: 3.2pt), column-gutter: 1fr, stroke: (_, y) => if y == 0 { (bottom: 0.4pt + ink) })
  set table.hline(stroke: 0.4pt + ink)
  show table: set text(font: sans, size: 9pt, number-width: "tabular")
  show table: set par(justify: false, leading: 0.45em)
  show table.cell.where(y: 0): set text(weight: "semibold")

  let head = block(width: 100%, inset: (bottom: 0.9em), stroke: (bottom: 1.2pt + accent), {
    set text(font: sans)
    set par(justify: false, leading: 0.4em, spacing: 0.8em)
    if emblem != none { block(below: 1.4em, image(emblem, height: 1.2cm, alt: emblem-alt)) }
    block(text(font: display, fill: colour("headings", ink), size: 23pt, weight: "semibold", title))
    block(above: 1.1em, text(size: 12pt, fill: muted, subtitle))
    if byline != none { block(text(size: 10.5pt, fill: muted, byline)) }
  })
  paginated(head + body)
}

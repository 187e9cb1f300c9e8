// Page breaks. A figure that does not fit shrinks a little, or lets the text of its section pass it.
// Typst's floats leave their section, and asking it where a figure landed does not always converge.
// So the parts are measured, and the breaks are made here.

#let LEAST_SCALE = 0.8
#let LAST_RESORT_SCALE = 0.55 // Where the page would otherwise have a large gap.
#let SMALL_GAP = 0.12 // Of the page's height, as is the next.
#let LARGE_GAP = 0.25
#let SPACING = 1.2em // The most that any part leaves below it.
#let BREAK_LOSS = 50pt // A break within a table costs part of a row and a second header.

#let is-blank(one) = one.func() in (parbreak, [ ].func())
#let is-picture(one) = one.func() == figure and one.at("kind", default: none) == "quarto-float-fig"
#let is-restyled(one) = one.has("styles") and one.child.at("children", default: ()).any(it => it.func() == parbreak)
#let last-text(one) = if one.func() == strong { last-text(one.body) } else if one.at("children", default: ()) != () {
  last-text(one.children.last())
} else { one.at("text", default: "") }
#let is-lead-in(one) = one.func() == heading or last-text(one).ends-with(":")

// Paragraphs, tables and figures, each with the headings and the lead-in that must stay with it.
#let parts-of(children) = {
  let (parts, lead, own) = ((), (), ())
  for one in children + (parbreak(),) {
    if own.len() > 0 or not is-blank(one) { own.push(one) }
    if own.len() > 0 and one.func() in (parbreak, heading) {
      if is-lead-in(own.rev().find(it => not is-blank(it))) {
        lead += own
      } else {
        parts.push((lead: lead, own: own, picture: own.find(is-picture)))
        lead = ()
      }
      own = ()
    }
  }
  parts + if lead.len() > 0 { ((lead: lead, own: (), picture: none),) }
}

#let paginated(body) = context {
  let margin(side) = {
    let own = if type(page.margin) == dictionary { page.margin.at(side, default: auto) } else { page.margin }
    if own == auto { 2.5 / 21 * calc.min(page.width, page.height) } else { own.length.to-absolute() }
  }
  let width = page.width - margin("left") - margin("right")
  let height = page.height - margin("top") - margin("bottom")
  let size(some) = measure(some.join(default: []), width: width).height
  let shrunk(some, factor) = {
    show image: picture => scale(factor * 100%, reflow: true, box(width: width, picture))
    some.join()
  }
  // What follows a break or a set rule in an edited report cannot be measured, and is left to Typst.
  let children = body.children
  let end = children.position(one => one.func() == pagebreak or is-restyled(one))
  let parts = parts-of(children.slice(0, end))
  let used = 0pt
  while parts.len() > 0 {
    let (lead, own, picture) = parts.remove(0)
    let gap = if used == 0pt { () } else { (block(height: 0pt, below: SPACING),) }
    let (room, excess) = (1 - used / height, used + size(gap + lead + own) - height + 1pt)
    if excess <= 0pt {
      (lead + own).join()
      used = height + excess - 1pt
      continue
    }
    let factor = if picture == none { 0 } else { 1 - excess / size((picture.body,)) }
    let next = parts.at(0, default: none)
    let can-pass = picture != none and next != none and next.picture == none and next.lead.all(one => one.func() != heading)
    if factor >= LEAST_SCALE or (factor >= LAST_RESORT_SCALE and room > LARGE_GAP and not can-pass) {
      lead.join() + shrunk(own, factor)
      used = height
    } else if can-pass and room > SMALL_GAP and (room > LARGE_GAP or used + size(gap + lead + next.lead + next.own) < height) {
      parts = (next + (lead: lead + next.lead), (lead: (), own: own, picture: picture)) + parts.slice(1)
    } else if used == 0pt or (picture == none and room > LARGE_GAP) {
      (lead + own).join()
      used = calc.rem(excess / height, 1) * height + calc.ceil(excess / height) * BREAK_LOSS
    } else {
      pagebreak(weak: true)
      used = 0pt
      parts.insert(0, (lead: lead, own: own, picture: picture))
    }
  }
  if end != none { children.slice(end).join() }
}

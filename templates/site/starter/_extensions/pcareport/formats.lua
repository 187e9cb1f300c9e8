-- Fits what a call inserts to the document's format. The rules reach nothing else in the document.

local is_format = quarto.doc.is_format
local is_talk = is_format("revealjs") or is_format("pptx") or FORMAT == "beamer"
local stringify = pandoc.utils.stringify

local TYPST_RULES = [[#[
#show table: set text(size: 0.82em, hyphenate: false)
#show table: set par(justify: false)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): it => layout(page => {
  set block(breakable: measure(it.body, width: page.width).height > page.height / 2)
  show figure.caption: set block(sticky: true)
  it
})]]
local LATEX_RULES = [[\begingroup\AtBeginEnvironment{longtable}{\footnotesize\setlength{\tabcolsep}{4pt}}]]
-- LaTeX's text fonts lack these: pdflatex stops at them, and the other engines leave them out.
local LATEX_SIGNS = {
  ["−"] = "-", ["≤"] = "\\leq", ["≥"] = "\\geq", ["≈"] = "\\approx", ["√"] = "\\surd", ["→"] = "\\rightarrow",
  ["α"] = "\\alpha", ["η"] = "\\eta", ["λ"] = "\\lambda", ["ρ"] = "\\rho", ["χ"] = "\\chi", ["ω"] = "\\omega",
  ["⁰"] = "^0", ["¹"] = "^1", ["²"] = "^2", ["³"] = "^3", ["⁴"] = "^4", ["⁵"] = "^5", ["⁶"] = "^6", ["⁷"] = "^7",
  ["⁸"] = "^8", ["⁹"] = "^9", ["⁻"] = "^-", ["\u{2060}"] = "",
}
-- In characters.
local LINE, SLIDE = 80, is_format("revealjs") and 900 or 330

local function latex_signs(word)
  local parts, text = pandoc.Inlines({}), ""
  for character in word.text:gmatch(utf8.charpattern) do
    local sign = LATEX_SIGNS[character]
    if sign then
      parts:extend({ pandoc.Str(text), pandoc.RawInline("latex", sign == "" and "{}" or "\\({" .. sign .. "}\\)") })
    end
    text = sign and "" or text .. character
  end
  parts:insert(pandoc.Str(text))
  return parts
end

-- Each column's share of a line: its longest word, and of the rest as much as its longest cell asks for.
local function shares(grid)
  local least, most, needed, wanted = {}, {}, 0, 0
  for _, row in ipairs(grid.head.rows .. (grid.bodies[1] and grid.bodies[1].body or {})) do
    for at, cell in ipairs(row.cells) do
      local text = stringify(cell.contents)
      most[at], least[at] = math.max(most[at] or 0, utf8.len(text) + 2), least[at] or 2
      for word in text:gsub("\u{200B}", " "):gmatch("[^ ]+") do
        least[at] = math.max(least[at], utf8.len(word) + 2)
      end
    end
  end
  for at in ipairs(most) do
    needed, wanted = needed + least[at], wanted + most[at]
  end
  if wanted <= LINE then
    return {}
  end
  local spare = math.max(LINE - needed, 0) / math.max(wanted - needed, 1)
  return pandoc.List(least):map(function(width, at)
    return (width + (most[at] - width) * spare) / math.max(LINE, needed)
  end)
end

-- Pandoc gives equal widths to the columns of a table with long lines. LaTeX wraps only those with a width.
local function fitted_table(grid)
  local widths = (is_format("latex") or is_format("pptx")) and shares(grid) or {}
  grid.colspecs = grid.colspecs:map(function(column, at) return { column[1], widths[at] } end)
  grid.attributes.tabindex = "0" -- So that a keyboard can scroll a wide one.
  return grid
end

-- The report's sections are at level 2, where they stay if no heading is above.
local function nested(blocks, above)
  return blocks:walk({
    Header = function(heading)
      heading.level = math.min(heading.level + math.max(above - 1, 0), 6)
      return heading
    end,
  })
end

local function paragraphs(blocks, found)
  for _, block in ipairs(blocks) do
    if block.t == "BulletList" then
      found:extend(block.content:map(function(item) return pandoc.BulletList({ item }) end))
    elseif block.t == "Div" and (block.classes:includes("questions") or block.attributes["custom-style"] == "Questions") then
      paragraphs(block.content, found)
    elseif block.t == "Div" and block.classes:includes("pca-table") then
      local caption = block.content:remove().content
      for _, grid in ipairs(block.content) do
        grid.caption = { pandoc.Plain({ pandoc.Str(block.attributes.name .. ": ") } .. caption) }
        found:insert(grid)
      end
    elseif not (block.t == "RawBlock" and block.text:find("^</?details")) then
      found:insert(block)
    end
  end
  return found
end

-- Every heading, figure and table starts a slide, and text runs on under the same heading.
local function slides(blocks)
  local level = PANDOC_WRITER_OPTIONS.slide_level or 2
  local made, title, filled = pandoc.Blocks({}), nil, 0
  local function start(attributes)
    attributes.classes:extend({ "smaller", "scrollable" })
    made:insert(title and pandoc.Header(math.max(level, 1), title, attributes) or pandoc.HorizontalRule())
    filled = 0
  end
  for _, block in ipairs(paragraphs(blocks, pandoc.List())) do
    if block.t == "Header" then
      title = block.content
      start(block.attr)
    else
      local size = #stringify(block)
      pandoc.Blocks({ block }):walk({ Image = function() size = SLIDE end, Table = function() size = SLIDE end })
      if size > 0 and filled > 0 and filled + size > SLIDE then
        start(pandoc.Attr("", { "unnumbered", "unlisted" }))
      end
      made:insert(block)
      filled = filled + size
    end
  end
  return made
end

-- A talk takes a figure out of the element that has its label.
local function marked(image)
  if image.classes:includes("inline-svg") then
    image.classes:insert("pca-figure")
  end
  return image
end

local function between(format, opening, blocks, closing)
  return pandoc.Blocks({ pandoc.RawBlock(format, opening) }) .. blocks .. { pandoc.RawBlock(format, closing) }
end

local tables = 0

local function markdown(text)
  if is_talk then -- Slides have headings where a page has folds.
    text = text:gsub('::: {%.content%-hidden when%-format="html"}\n(### [^\n]*)\n:::', "%1")
  end
  if not is_format("pptx") then
    return text
  end
  -- Quarto leaves a table with a label out of PowerPoint, so these are numbered here instead.
  -- The word is Quarto's own, in the document's language, as it is for the figures.
  local param = package.loaded._G.param
  local names, word = {}, param and param("crossref-tbl-title") or "Table"
  text = text:gsub("{#(tbl%-pca[%w_-]+)[^}]*}", function(label)
    tables = tables + 1
    names[label] = word .. " " .. tables
    return '{.pca-table name="' .. names[label] .. '"}'
  end)
  return (text:gsub("@(tbl%-pca[%w_-]+)", names))
end

-- `above` is the level of the heading above the call.
local function fitted(blocks, above)
  blocks = blocks:walk({ Table = fitted_table })
  blocks = is_talk and slides(blocks) or nested(blocks, above)
  if is_format("typst") then
    return between("typst", TYPST_RULES, blocks, "]")
  elseif is_format("latex") then
    blocks = blocks:walk({ Str = latex_signs })
    return is_talk and blocks or between("latex", LATEX_RULES, blocks, "\\endgroup")
  elseif is_format("html:js") then
    blocks = blocks:walk({ Image = marked })
    quarto.doc.add_html_dependency({ name = "pcareport", stylesheets = { "pca.css" }, scripts = { "pca.js" } })
  end
  return blocks
end

return { markdown = markdown, blocks = fitted }

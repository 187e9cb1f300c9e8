-- The pca shortcode. It hands each call to pcareport, which does all the work.

local function stop(message)
  io.stderr:write("\nERROR: pca shortcode: " .. message .. "\n\n")
  os.exit(1)
end

-- Metadata arrives as Markdown, whose smart punctuation would change file and column names.
local typed = { ["–"] = "--", ["—"] = "---", ["…"] = "...", ["’"] = "'" }

local function as_typed(value)
  local kind = pandoc.utils.type(value)
  if kind == "List" then
    return value:map(as_typed)
  elseif kind == "Inlines" or kind == "Blocks" then
    value = value:walk({
      Str = function(word) return pandoc.Str((word.text:gsub(utf8.charpattern, typed))) end,
      RawInline = function(raw) return pandoc.Str(raw.text) end,
    })
  end
  return pandoc.utils.stringify(value)
end

local function ask(call)
  local python = os.getenv("PCAREPORT_PYTHON")
  local arguments = python and { "-P", "-m", "pcareport", "shortcode" } or { "shortcode" }
  local ran, output = pcall(pandoc.pipe, python or "pcareport", arguments, quarto.json.encode(call))
  if not ran then
    stop("pcareport could not be run. Render with 'pcareport quarto render', or put pcareport on the PATH.")
  end
  return quarto.json.decode(output)
end

-- Quarto's metadata cannot be listed, only asked by name. The document's own names reveal misspellings.
local function read_metadata(meta)
  local names = pandoc.List(ask({}).names)
  for line in io.lines(quarto.doc.input_file) do
    names:extend({ line:match("^pca%-([%w_-]+):") })
  end
  local found = {}
  for _, name in ipairs(names) do
    local value = meta["pca-" .. name]
    if value ~= nil then
      table.insert(found, { name, as_typed(value) })
    end
  end
  return found
end

local function as_blocks(markdown)
  -- Quarto 1.9 skips the filters for whatever the source lacks, even if a shortcode adds it. Without
  -- this, cross-references would work only in a document that has one of its own.
  local flags = package.loaded._G.flags or {}
  flags.has_cites, flags.has_tables, flags.has_conditional_content = true, true, true
  return quarto.utils.string_to_blocks(markdown):walk({
    -- Pandoc gives equal widths to the columns of a table with long lines.
    Table = function(grid)
      grid.colspecs = grid.colspecs:map(function(column) return { column[1] } end)
      grid.attributes.tabindex = "0" -- So that a keyboard can scroll a wide one.
      return grid
    end,
  })
end

-- These rules reach only what a call inserts, and only make it fit a page or a phone.
local TYPST_RULES = [[#[
#show table: set text(size: 0.82em, hyphenate: false)
#show table: set par(justify: false)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): it => layout(page => {
  set block(breakable: measure(it.body, width: page.width).height > page.height / 2)
  show figure.caption: set block(sticky: true)
  it
})]]
local HTML_RULES = [[<style>
[id^="tbl-pca"] > figure > div { overflow-x: auto; font-size: 0.9em; }
[id^="fig-pca"] svg { max-width: 100%; height: auto; }
</style>]]

local calls = 0
local metadata

local function pca(args, kwargs, meta, raw_args, context)
  if context ~= "block" then
    stop("Put the call on a line of its own, with a blank line before and after it.")
  end
  local settings = {}
  for name, value in pairs(kwargs) do
    table.insert(settings, { name, as_typed(value) })
  end
  -- Quarto keeps only the last value of a repeated name.
  if #raw_args > #args + #settings then
    stop("A setting is repeated. Give it once, with commas between its values, as in exclude=a,b.")
  end
  calls = calls + 1
  metadata = metadata or read_metadata(meta)
  local answer = ask({
    -- Labels must differ between the chapters of a book, too.
    prefix = "pca" .. pandoc.utils.sha1(pandoc.path.filename(quarto.doc.input_file)):sub(1, 4) .. "n" .. calls,
    word = quarto.doc.is_format("docx"),
    words = args:map(as_typed),
    settings = settings,
    metadata = metadata,
    output = quarto.doc.output_file,
  })
  if answer.error then
    stop(answer.error)
  end
  local blocks = as_blocks(answer.markdown)
  if quarto.doc.is_format("typst") then
    blocks:insert(1, pandoc.RawBlock("typst", TYPST_RULES))
    blocks:insert(pandoc.RawBlock("typst", "]"))
  elseif quarto.doc.is_format("html") and calls == 1 then
    quarto.doc.include_text("in-header", HTML_RULES)
  end
  return blocks
end

return { pca = pca }

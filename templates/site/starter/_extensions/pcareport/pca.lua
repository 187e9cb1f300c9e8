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
  })
  if answer.error then
    stop(answer.error)
  end
  return quarto.utils.string_to_blocks(answer.markdown)
end

return { pca = pca }

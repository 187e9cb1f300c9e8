-- The pca shortcode. It hands each call to pcareport, which does all the analysis and writing.

local find_places = require("./places")
local fit = require("./formats")
local metadata = require("./metadata")

local path = pandoc.path
local is_format = quarto.doc.is_format

-- On Windows os.getenv answers in the ANSI code page, which also spoils the folder in quarto.doc.input_file.
local environment = pandoc.system.environment()

local function stop(message)
  io.stderr:write("\nERROR: pca shortcode: " .. message .. "\n\n")
  os.exit(1)
end

local function ask(call)
  local python = environment.PCAREPORT_PYTHON
  local arguments = python and { "-P", "-m", "pcareport", "shortcode" } or { "shortcode" }
  local ran, output = pcall(pandoc.pipe, python or "pcareport", arguments, quarto.json.encode(call))
  if not ran then
    stop("pcareport could not be run. Render with 'pcareport quarto render', or put pcareport on the PATH.")
  end
  return quarto.json.decode(output)
end

-- Labels must differ between the chapters of a book, even those with the same name in two folders.
local function label_of(page)
  local here = pandoc.system.get_working_directory()
  local inside = path.make_relative(path.join({ here, page }), environment.QUARTO_PROJECT_DIR or here)
  return "pca" .. pandoc.utils.sha1((inside:gsub("\\", "/"))):sub(1, 8)
end

local function as_blocks(markdown, folder)
  -- Quarto 1.9 skips the filters for whatever the source lacks, even if a shortcode adds it. Without
  -- this, cross-references would work only in a document that has one of its own.
  local flags = package.loaded._G.flags or {}
  flags.has_cites, flags.has_tables, flags.has_conditional_content = true, true, true
  return quarto.utils.string_to_blocks(markdown):walk({
    Image = function(image)
      if folder ~= "." and not image.src:find("^/") and not image.src:find("^%a+:") then
        image.src = folder:gsub("\\", "/") .. "/" .. image.src
      end
      return image
    end,
  })
end

local calls, pages = 0, {}
local places, names

local function next_place()
  places, calls = places or find_places(), calls + 1
  if not places[calls] and places[1] and places[1].chapter then
    stop("In a book, put each call in a chapter's own text, so that it is clear where its paths start.")
  end
  return places[calls] or { level = 0 }
end

local function pca(args, kwargs, meta, raw_args, context)
  if context ~= "block" then
    stop("Put the call on a line of its own, with a blank line before and after it.")
  end
  local settings = {}
  for name, value in pairs(kwargs) do
    table.insert(settings, { name, metadata.as_typed(value) })
  end
  -- Quarto keeps only the last value of a repeated name.
  if #raw_args > #args + #settings then
    stop("A setting is repeated. Give it once, with commas between its values, as in exclude=a,b.")
  end
  local place, document = next_place(), path.filename(quarto.doc.input_file)
  local page = place.chapter or document
  names = names or ask({}).names
  pages[page] = pages[page] or { calls = 0, metadata = metadata.read(meta, names, page, document) }
  pages[page].calls = pages[page].calls + 1
  local answer = ask({
    prefix = label_of(page) .. "n" .. pages[page].calls,
    word = is_format("docx") or is_format("pptx") or is_format("odt"),
    latex = is_format("latex"),
    words = args:map(metadata.as_typed),
    settings = settings,
    metadata = pages[page].metadata,
    output = not place.chapter and quarto.doc.output_file or nil,
    page = page,
    lang = meta.lang and metadata.as_typed(meta.lang),
  })
  if answer.error then
    stop(answer.error)
  end
  return fit.blocks(as_blocks(fit.markdown(answer.markdown), path.directory(page)), place.level)
end

return { pca = pca }

-- Where each call stands: under which heading, and in which chapter of a book that is made as one file.
-- Quarto tells a shortcode neither, so this reads the Markdown that it gave to Pandoc.

local MARK = "pcacallstandshere"

-- Quarto empties hidden content before it runs the shortcodes.
local function is_shown(div)
  local probe = pandoc.write(pandoc.Pandoc(pandoc.Div(pandoc.Para(MARK), div.attr)), "markdown")
  return pandoc.utils.stringify(quarto.utils.string_to_blocks(probe)):find(MARK) ~= nil
end

-- One { level, chapter } for each call, in the order in which Quarto runs them.
return function()
  local source = pandoc.system.read_file(PANDOC_STATE.input_files[1]):gsub("{{<%s*pca%f[%s>]", MARK .. " ")
  local places, level, chapter = {}, 0, nil
  local function note(block)
    if block.content[1] and block.content[1].text == MARK then
      table.insert(places, { level = level, chapter = chapter })
    end
  end
  local reader = { traverse = "topdown", Para = note, Plain = note }
  function reader.Header(heading)
    level = heading.level
  end
  function reader.RawBlock(raw)
    local about = raw.text:match("^<!%-%- quarto%-file%-metadata: (%S+) %-%->$")
    local file = about and quarto.json.decode(quarto.base64.decode(about)).bookItemFile
    chapter = file or chapter
  end
  function reader.Div(div)
    local outside = level
    if not (div.classes:includes("content-visible") or div.classes:includes("content-hidden")) then
      div.content:walk(reader)
      level = outside -- The title of a callout or a tab is not above what follows it.
    elseif is_shown(div) then
      div.content:walk(reader)
    end
    return div, false
  end
  pandoc.read(source, "markdown").blocks:walk(reader)
  return places
end

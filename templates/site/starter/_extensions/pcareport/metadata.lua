-- The pca-* values that hold for a page.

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

local function text_of(file)
  local found, text = pcall(pandoc.system.read_file, file)
  return found and text:gsub("^\u{FEFF}", ""):gsub("\r", "") or ""
end

local function parsed(yaml)
  return pandoc.read("---\n" .. yaml:gsub("^%-%-%-", ""):gsub("^%s+", "") .. "\n---\n", "markdown").meta
end

local function front_matter(file)
  local text = text_of(file)
  if file:find("%.ipynb$") then
    local source = (quarto.json.decode(text).cells[1] or {}).source or ""
    text = type(source) == "string" and source or table.concat(source)
  end
  return parsed(text:match("^%s*%-%-%- *\n(.-)\n[-.][-.][-.]") or "")
end

-- A book in one file has the metadata of its first chapter only, which must not pass for another's.
local function of_chapter(meta, chapter, first)
  local own, folder = {}, "."
  local function add(values)
    for key, value in pairs(values) do
      own[key] = value
    end
  end
  for _, part in ipairs(pandoc.path.split(pandoc.path.directory(chapter))) do
    folder = pandoc.path.join({ folder, part })
    add(parsed(text_of(folder .. "/_metadata.yml") .. text_of(folder .. "/_metadata.yaml")))
  end
  add(front_matter(chapter))
  local foreign, project = front_matter(first), parsed(text_of("_quarto.yml"))
  if foreign["pca-anonymous"] then
    foreign["pca-anonymous"] = nil -- That wish covers the whole file.
  end
  return setmetatable(own, {
    __index = function(_, key)
      local source = foreign[key] == nil and meta or project
      return source[key]
    end,
  })
end

-- Quarto's metadata cannot be listed, only asked by name. The page's own names reveal misspellings.
local function read(meta, known, page, document)
  local names, found = pandoc.List(known):clone(), {}
  for name in text_of(page):gmatch("\npca%-([%w_-]+):") do
    names:insert(name)
  end
  meta = page == document and meta or of_chapter(meta, page, document)
  for _, name in ipairs(names) do
    local value = meta["pca-" .. name]
    if value ~= nil then
      table.insert(found, { name, as_typed(value) })
    end
  end
  return found
end

return { as_typed = as_typed, read = read }

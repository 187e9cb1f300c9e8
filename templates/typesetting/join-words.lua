-- Quarto's filters visit every word dozens of times, so a run of plain words passes through them as one.
local function joined(inlines)
  local result, words = pandoc.Inlines({}), {}
  local function end_run()
    local ends_in_space = words[#words] == " " and table.remove(words)
    if #words > 0 then result:insert(pandoc.Str(table.concat(words))) end
    if ends_in_space then result:insert(pandoc.Space()) end
    words = {}
  end
  for _, inline in ipairs(inlines) do
    if inline.t == "Str" then
      if inline.text:find("[{%[]") then return nil end -- Quarto reads attributes and alerts word by word.
      table.insert(words, inline.text)
    elseif inline.t == "Space" and #words > 0 then
      table.insert(words, " ")
    else
      end_run()
      result:insert(inline)
    end
  end
  end_run()
  return result
end

function Para(block)
  local content = joined(block.content)
  return content and pandoc.Para(content)
end

function Plain(block)
  local content = joined(block.content)
  return content and pandoc.Plain(content)
end

function Image(image)
  image.caption = joined(image.caption) or image.caption
  return image
end

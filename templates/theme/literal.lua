-- Users' text holds word joiners that keep Quarto from acting on it. Quarto is done by now, so they can go.
local joiner, may_break = utf8.char(0x2060), utf8.char(0x200B)

function Str(word)
  local text = word.text:gsub(joiner, "")
  if FORMAT == "html" and text:find(may_break, 1, true) then
    -- As an element, a place to break does not end up in copied text.
    local escaped = text:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" })
    return pandoc.RawInline("html", (escaped:gsub(may_break, "<wbr>")))
  end
  if text ~= word.text then
    return pandoc.Str(text)
  end
end

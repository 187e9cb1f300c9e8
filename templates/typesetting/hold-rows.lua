-- Quarto's filters visit every cell dozens of times, and have nothing to do in plain text.
-- So such a table's rows pass through them as one piece of code, until restore-rows.lua.
local plain = { Str = true, Space = true, Emph = true, Strong = true }

local function is_plain(rows)
  local found = true
  rows:walk({
    Inline = function(inline)
      found = found and plain[inline.t] and not (inline.t == "Str" and inline.text:find("{{", 1, true))
    end,
  })
  return found
end

function Table(whole)
  if #whole.bodies == 1 and is_plain(whole) then
    local held = pandoc.Code(pandoc.json.encode(whole), { class = "pca-rows" })
    local row = pandoc.Row({ pandoc.Cell({ pandoc.Plain({ held }) }) })
    whole.bodies = { { attr = {}, body = { row }, head = {}, row_head_columns = 0 } }
    return whole
  end
end

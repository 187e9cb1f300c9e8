-- Undoes hold-rows.lua.
function Table(whole)
  local held
  whole:walk({
    Code = function(code)
      held = code.classes:includes("pca-rows") and code.text or held
    end,
  })
  if held then
    whole.bodies = pandoc.json.decode(held).bodies
    return whole
  end
end

-- Nothing reads an image before the last filter. Lua cannot sleep, so Python does.
function Pandoc()
  if not io.open("drawn") then
    local command = pandoc.json.decode(io.open("wait.json"):read("a"))
    pandoc.pipe(table.remove(command, 1), command, "")
  end
end

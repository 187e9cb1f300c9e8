# Its presence also stops a _quarto.yml further up from taking over the render and running its scripts.
project:
  type: default
validate-yaml: false
filters:
  - { at: pre-ast, path: hold-rows.lua }
  - { at: pre-finalize, path: restore-rows.lua }
  - { at: post-finalize, path: wait.lua }
  - { at: post-finalize, path: list-images.lua }

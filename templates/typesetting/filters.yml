# Given on the command line: Quarto applies no project's settings below a folder whose name starts with a dot.
filters:
  - { at: pre-ast, path: ../hold-rows.lua }
  - { at: pre-ast, path: ../join-words.lua }
  - { at: pre-finalize, path: ../restore-rows.lua }
  - { at: post-finalize, path: ../wait.lua }
  - { at: post-finalize, path: ../list-images.lua }

# Its presence stops a _quarto.yml further up from taking over the render and running its scripts.
project:
  type: default
validate-yaml: false

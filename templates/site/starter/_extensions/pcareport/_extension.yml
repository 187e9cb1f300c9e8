title: pcareport
version: 1.2.0
quarto-required: ">=1.9.0"
contributes:
  shortcodes:
    - pca.lua

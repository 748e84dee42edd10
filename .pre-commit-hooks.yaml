- id: lemmata-check
  name: lemmata check
  description: Find undefined references and other source faults in a LaTeX paper.
  entry: lemmata check
  language: python
  files: '(?i)(\.(tex|ltx|sty|cls|bib|bbl)|lemmata\.toml)$'
  pass_filenames: false

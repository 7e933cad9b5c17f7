version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      # A default case does not excuse a switch: it would take a new value in silence.
      default-signifies-exhaustive: false
      ignore-enum-types: '^reflect\.Kind$'
    usetesting:
      # Sockets need short paths, and rapid's cases need folders of their own.
      os-mkdir-temp: false

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/shortlist/shortlist

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

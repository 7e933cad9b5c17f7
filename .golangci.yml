version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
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

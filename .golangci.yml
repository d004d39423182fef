version: "2"
run:
  build-tags:
    - training
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - modernize
    - unconvert
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt

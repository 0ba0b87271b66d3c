version: 2
project_name: nacre

before:
  hooks:
    - go run ./cmd/manual build

builds:
  - main: ./cmd/nacre
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X nacre/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - docs/*
      - { src: build/man/*, dst: man }
      - { src: build/completions/*, dst: completions }

nfpms:
  - formats: [deb, rpm]
    description: A terminal's memory, for you and your coding agents
    maintainer: The nacre authors
    license: MIT
    section: utils
    contents:
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/nacre.bash, dst: /usr/share/bash-completion/completions/nacre }
      - { src: build/completions/nacre.fish, dst: /usr/share/fish/vendor_completions.d/nacre.fish }
      - { src: build/completions/_nacre, dst: /usr/share/zsh/vendor-completions/_nacre, packager: deb }
      - { src: build/completions/_nacre, dst: /usr/share/zsh/site-functions/_nacre, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/nacre/copyright }

changelog:
  disable: true # CHANGELOG.md is written for users

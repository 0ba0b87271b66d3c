PREFIX ?= $(HOME)/.local
FUZZTIME ?= 2m
export CGO_ENABLED = 0

.PHONY: build install packages docs test fuzz lint bench ci

build:
	go build -trimpath -ldflags='-s -w' -o nacre ./cmd/nacre

install: build
	install -d $(PREFIX)/bin
	install -m 755 nacre $(PREFIX)/bin/nacre

packages:
	goreleaser release --snapshot --clean

docs:
	go test ./cmd/manual -run TestReferencesAreUpToDate -update

test:
	go test ./...

fuzz:
	@status=0; for found in $$(grep -rEo '^func Fuzz[A-Za-z]+' --include='*_test.go' internal | sed 's/func //'); do \
		echo "$$found"; \
		go test -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(FUZZFLAGS) "./$${found%/*}" || status=1; \
	done; exit $$status

lint:
	golangci-lint run
	go vet -tags integration ./...
	git ls-files '*.bash' .ci/run .ci/with-postgres '.ci/install-*' | xargs shellcheck
	for system in linux darwin windows; do GOOS=$$system go vet ./... && GOOS=$$system go build ./... || exit; done

bench:
	go run ./bench

ci:
	.ci/run

package task

import "testing"

func TestTrimmingsAreNotPartOfTheWork(t *testing.T) {
	for _, c := range []struct {
		command, key, dir string
		masked            bool
	}{
		{"make", "make", "/a", false},
		{"cd app && make -j4 2>&1 | tail -20", "make -j4", "/a/app", true},
		{"cd /b; CI=1 timeout 60 go test './...' > out.txt", "go test ./...", "/b", false},
		{"bash -lc 'npm test || true'", "npm test", "/a", true},
		{"make && echo done", "make", "/a", false},
		{"npm ci && npm test; echo $?", "npm ci && npm test", "/a", true},
		{"cat log | tail", "cat log && tail", "/a", false},
	} {
		if got := Parse(c.command); got.Key() != c.key || got.Dir("/a") != c.dir || got.Masked != c.masked {
			t.Errorf("%s is %q in %s, masked: %v", c.command, got.Key(), got.Dir("/a"), got.Masked)
		}
	}
}

func TestWhichCommandsOnlyLookAround(t *testing.T) {
	for want, commands := range map[bool][]string{
		true:  {"", "ls -la", "cd ..", "git status", "git -C x log -3", "git branch -a", "sed -n 1,9p a", "grep x a 2>/dev/null | head", "docker ps", "node --version", "nacre fix", "npm run", "pnpm run --silent"},
		false: {"vim a", "echo x >> .env", "sed -i s/a/b/ a", "git branch x", "git stash", "go get x", "go env -w A=b", "export A=1", "lsof -ti:80 | xargs kill", "kill $(cat pid)", "echo x | sudo tee /etc/a"},
	} {
		for _, command := range commands {
			if Parse(command).Idle != want {
				t.Errorf("%q is not idle=%v", command, want)
			}
		}
	}
}

func TestRoles(t *testing.T) {
	for want, commands := range map[Role][]string{
		Build: {"make", "make -j 8 -C src", "go build -o app .", "cargo check", "npm run build:prod", "./gradlew assemble", "mvn clean install", "cmake --build out", "docker build ."},
		Test:  {"go test ./...", "uv run pytest -q", "python3 -m unittest", "npm t", "make check", "make && ./run_tests.sh", "npx vitest run", "python manage.py test", "node --test"},
		Lint:  {"go vet ./...", "cargo clippy", "pnpm lint", "ruff check .", "npx tsc --noEmit", "just fmt"},
		Start: {"npm start", "yarn dev", "go run ./cmd/test", "docker compose up -d", "python3 -m http.server", "node server.js", "python app.py"},
		"":    {"git commit -m test", "npm install jest", "npm ci", "npm run", "yarn run", "make clean", "vim test.go", "mkdir build", "docker run test", "pytest --help", "ssh ci make test", "ssh ci 'cd a; make'", "pip install pytest", "python"},
	} {
		for _, command := range commands {
			if got := Parse(command).Role(); got != want {
				t.Errorf("%q has the role %q, want %q", command, got, want)
			}
		}
	}
}

func TestWhichCommandsAmendAnother(t *testing.T) {
	blamed := func(word string) bool { return word == "biuld" || word == "python" || word == "test_a.py" }
	for want, pairs := range map[bool][][2]string{
		true:  {{"git push", "git push -u origin x"}, {"npm run biuld", "npm run build"}, {"python a.py", "python3 a.py"}, {"serve --port=8000", "serve --port=8001"}},
		false: {{"make", "make clean"}, {"pytest", "pytest -k easy"}, {"pytest test_a.py", "pytest test_b.py"}, {"gcc", "gcc --help -x"}, {"go test", "go vet"}},
	} {
		for _, pair := range pairs {
			if Parse(pair[1]).Amends(Parse(pair[0]), blamed) != want {
				t.Errorf("%q then %q is not amended=%v", pair[0], pair[1], want)
			}
		}
	}
}

func TestWhichCommandsRunMoreTestsThanAnother(t *testing.T) {
	for command, want := range map[string]bool{"pytest": true, "pytest -v": true, "pytest -k other": false, "pytest unit\n-v": false} {
		if Parse(command).Widens(Parse("pytest -k login")) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("cd a && uv run python -m pytest -x | tail", "npm run ''")
	f.Fuzz(func(t *testing.T, a, b string) {
		one, other := Parse(a), Parse(b)
		if len(one.Calls) > 0 && !one.Does(one) || one.Widens(other) && one.Role() != Test {
			t.Errorf("%q and %q", a, b)
		}
		one.Amends(other, func(string) bool { return true })
	})
}

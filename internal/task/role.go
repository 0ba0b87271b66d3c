package task

import (
	"cmp"
	"slices"
	"strings"

	"nacre/internal/cmdline"
	"nacre/internal/wordlist"
)

// Role is what a task does for a project.
type Role string

// The roles.
const (
	Build Role = "build"
	Test  Role = "test"
	Lint  Role = "lint"
	Start Role = "start"
)

// Roles lists them.
func Roles() []Role { return []Role{Build, Test, Lint, Start} }

// Role is that of the last call that has one, and otherwise empty.
func (t Task) Role() Role {
	for _, call := range slices.Backward(t.Calls) {
		if role := roleOf(call); role != "" && !t.Idle {
			return role
		}
	}
	return ""
}

func roleOf(call []string) Role {
	const (
		// launchers run the program or script that they are given, and runners a target that they know by name.
		launchers = "npx bunx pnpx uvx uv poetry pipenv pdm hatch bundle python python3 node deno tsx ts-node ruby php bash sh zsh"
		runners   = "make gmake just task mise rake npm pnpm yarn bun go cargo mvn mvnw gradle gradlew sbt dotnet mix swift zig bazel cmake meson ninja stack cabal " +
			"dune composer flutter dart nx turbo ng next nuxt astro vite rails flask manage.py artisan hugo jekyll mkdocs docker podman docker-compose"
	)
	program := cmdline.ProgramName(call[0])
	var operands []string
	for i, arg := range call[1:] {
		if wordlist.Has("-h --help --version --dry-run", arg) {
			return ""
		}
		if (!strings.HasPrefix(arg, "-") || wordlist.Has("--build --test", arg)) && !strings.Contains(arg, "=") && !wordlist.Has("-C -f -j -c -e -p -pl -w --prefix --filter", call[i]) {
			operands = append(operands, strings.TrimLeft(arg, "-"))
		}
	}
	switch {
	case wordlist.Has("pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest bats playwright cypress gotestsum", program):
		return Test
	case wordlist.Has("golangci-lint staticcheck gofmt eslint prettier biome stylelint ruff flake8 pylint mypy pyright black rubocop shellcheck clang-tidy pre-commit", program),
		program == "tsc" && slices.Contains(call, "--noEmit"):
		return Lint
	case wordlist.Has("gcc g++ cc c++ clang clang++ rustc javac tsc webpack esbuild rollup xcodebuild msbuild", program):
		return Build
	case wordlist.Has("uvicorn gunicorn nodemon http.server http-server streamlit air foreman", program), program == "vite" && operands == nil:
		return Start
	case wordlist.Has(launchers, program):
		if len(operands) > 1 && wordlist.Has("run exec", operands[0]) {
			operands = operands[1:]
		}
		if operands == nil {
			return ""
		} else if at := slices.Index(call[1:], operands[0]); at >= 0 {
			return cmp.Or(roleOf(call[1+at:]), roleOfScript(operands[0]))
		}
		return roleOfName(operands[0])
	case wordlist.Has(runners, program):
		return roleOfTasks(program, operands)
	case strings.Contains(call[0], "/"):
		return cmp.Or(roleOfScript(program), roleOfName(strings.Join(operands[:min(1, len(operands))], "")))
	}
	return ""
}

func roleOfTasks(runner string, tasks []string) Role {
	if len(tasks) > 1 && (tasks[0] == "compose" || wordlist.Has("run run-script exec", tasks[0]) && wordlist.Has("npm pnpm yarn bun mise composer", runner)) {
		tasks = tasks[1:]
	}
	takesSeveral := wordlist.Has("make gmake ninja mvn mvnw gradle gradlew", runner)
	switch {
	case tasks == nil && wordlist.Has("make gmake ninja", runner), strings.HasPrefix(runner, "mvn") && slices.Contains(tasks, "install"):
		return Build
	case tasks == nil, tasks[0] == "run" && wordlist.Has("docker podman docker-compose", runner), tasks[0] == "ci" && runner == "npm":
		return ""
	case runner == "cargo" && tasks[0] == "check":
		return Build
	case !takesSeveral:
		tasks = tasks[:1]
	}
	for _, task := range slices.Backward(tasks) {
		if role := roleOfName(task); role != "" {
			return role
		}
	}
	return ""
}

// roleOfScript goes by a file's name.
func roleOfScript(path string) Role {
	name, _, _ := strings.Cut(cmdline.ProgramName(path), ".")
	if wordlist.Has("app main index", name) {
		return Start
	}
	return roleOfName(name)
}

// roleOfName goes by the words of a task's name, such as test:unit or run-dev.
func roleOfName(name string) (role Role) {
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(char rune) bool { return strings.ContainsRune(":-_./ ", char) }) {
		switch {
		case wordlist.Has("test tests spec e2e nextest coverage verify runtests t", word):
			return Test
		case wordlist.Has("lint vet clippy fmt format typecheck checkstyle analyze", word):
			return Lint
		case wordlist.Has("check ci", word):
			role = Test
		case wordlist.Has("build compile package assemble all bundle dist", word) && role != Test:
			role = Build
		case wordlist.Has("start dev serve server runserver run bootrun up watch", word) && role == "":
			role = Start
		}
	}
	return role
}

// Widens reports whether t runs the tests of another task and more, as "pytest" does those of "pytest -k login".
func (t Task) Widens(other Task) bool {
	return t.Role() == Test && other.Role() == Test && t.covers(other, func(now, before []string) bool {
		now = slices.DeleteFunc(slices.Clone(now), func(word string) bool { return wordlist.Has("./... -v -q", word) })
		return len(now) > 0 && len(now) < len(before) && slices.Equal(now, before[:len(now)]) && !strings.HasSuffix(now[0], "make")
	})
}

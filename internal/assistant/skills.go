package assistant

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"nacre/internal/engine"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

const (
	skillFile   = "SKILL.md"
	mostFolders = 2000 // that are searched for skills, under one root
)

type skill struct {
	*Document
	frontMatter
}

type frontMatter struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	UserOnly    bool   `yaml:"disable-model-invocation"`
}

// skills lists the project's and then the user's own. The first of a name wins.
func (f *finder) skills(worktree string) (found []*skill) {
	globals := globalFolders(f.dirs)
	for _, folder := range append([]string{filepath.Join(worktree, ".nacre"), filepath.Join(worktree, ".atuin")}, globals...) {
		tree := worktree
		if slices.Contains(globals, folder) {
			tree = ""
		}
		for _, dir := range foldersUnder(filepath.Join(folder, "skills")) {
			if d := f.read(filepath.Join(dir, skillFile), tree); d != nil {
				if s := newSkill(d); !slices.ContainsFunc(found, func(other *skill) bool { return other.Name == s.Name }) {
					found = append(found, s)
				}
			}
		}
	}
	return found
}

// foldersUnder follows links, with which people share skills between programs.
func foldersUnder(root string) []string {
	folders, seen := []string{root}, map[string]bool{}
	for i := 0; i < len(folders); i++ {
		target, _ := filepath.EvalSymlinks(folders[i])
		if seen[target] {
			continue
		}
		seen[target] = true
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			if len(folders) < mostFolders && (entry.IsDir() || entry.Type()&os.ModeSymlink != 0) {
				folders = append(folders, filepath.Join(folders[i], entry.Name()))
			}
		}
	}
	return folders[1:]
}

// newSkill takes the front matter off a document. If that is bad YAML, the defaults hold.
func newSkill(d *Document) *skill {
	s, body := &skill{Document: d}, d.text
	if rest, opens := strings.CutPrefix(body, "---\n"); opens {
		if head, rest, closes := strings.Cut("\n"+rest+"\n", "\n---\n"); closes {
			if body = rest; yaml.Unmarshal([]byte(head), &s.frontMatter) != nil {
				s.frontMatter = frontMatter{}
			}
		}
	}
	d.pieces = pieces(strings.Trim(body, "\n"))
	s.Name = strings.Map(func(char rune) rune {
		if !isNameChar(char) {
			return '-'
		}
		return unicode.ToLower(char)
	}, cmp.Or(s.Name, strings.ReplaceAll(filepath.Base(filepath.Dir(d.Path)), "_", "-")))
	for _, b := range blocks(d.pieces[0].text) {
		if s.Description == "" && b.kind == prose && !isHeading(b.source) {
			s.Description = b.source
		}
	}
	s.Description = strings.Join(strings.Fields(s.Description), " ")
	return s
}

func isNameChar(char rune) bool {
	return unicode.IsLetter(char) || unicode.IsDigit(char) || char == '-' || char == '_'
}

func (l *library) skill(name string) *skill {
	if i := slices.IndexFunc(l.skills, func(s *skill) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return l.skills[i]
	}
	return nil
}

// listed gives the skills that the model may load.
func (l *library) listed() (listed []engine.Skill) {
	for _, s := range l.skills {
		if !s.UserOnly {
			listed = append(listed, engine.Skill{Name: s.Name, Description: s.Description})
		}
	}
	return listed
}

// useSkill gives a skill's text. Arguments that it has no place for go at its end.
func (s *Session) useSkill(ctx context.Context, skill *skill, arguments string, user User) (string, error) {
	user.Await(visible.Path(skill.Path))
	text, err := s.wait(ctx, s.approveAndStart(ctx, use{skill.Document, arguments}, user), user)
	if arguments != "" && !slices.ContainsFunc(skill.pieces, func(p piece) bool { return strings.Contains(p.text, placeholder) && (skill.Approved || !p.isCommand) }) {
		text += "\n\nARGUMENTS: " + s.scrubber.Command(arguments).String()
	}
	return fmt.Sprintf("<skill name=%q path=%q>\n%s\n</skill>", skill.Name, visible.Path(skill.Path), text), err
}

// loadSkill is a call of load_skill.
type loadSkill struct {
	session *Session
	user    User
	name    string
}

func (call *loadSkill) Params() []tools.Param {
	return []tools.Param{{Name: "name", Value: tools.Text{To: &call.name}, Required: true, Help: "As it is listed."}}
}

func (call *loadSkill) Run(ctx context.Context, _ *tools.Env) (string, error) {
	skill := call.session.library().skill(call.name)
	if skill == nil || skill.UserOnly {
		return "", fmt.Errorf("no skill named %q is listed", call.name)
	}
	return call.session.useSkill(ctx, skill, "", call.user)
}

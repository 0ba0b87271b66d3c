package privacy

import "testing"

func TestCommandsWhoseOutputIsWithheld(t *testing.T) {
	for _, c := range []struct {
		test    func(string) bool
		yes, no []string
	}{{
		PrintsSecret,
		[]string{
			"pass work/db", "op read op://a/b", "gh auth token", "sudo vault kv get x", "cd x && /bin/cat .env.local", "less ~/.ssh/id_ed25519",
			"ssh web cat app/.env", "docker exec web cat /run/secrets/db", "kubectl get secret db -o yaml", "echo $DB_PASSWORD", "grep URL <.env", "cat .env*", "head app/.e*", "cat .en?", `echo "$(pass a)"`,
		},
		[]string{"gh auth status", "cat .env.example", "cat ~/.ssh/id_rsa.pub", "ls .env", "cat *", "cat .git*", "echo pass", "kubectl get secrets", "vault status", "echo $HOME", ""},
	}, {
		OpensShell,
		[]string{"sh", "exec zsh -f", "bash --rcfile x", "ssh -p 22 web", "sudo -i", "su - me", "docker run -it debian bash", "tmux", "tmux attach"},
		[]string{"sh build.sh", "bash -lc make", "curl x | sh", "sh <build.sh", "ssh web uptime", "ssh web 'ls; id'", "sudo make", "tmux ls", "bash --version"},
	}, {
		QuotesRecord,
		[]string{"nacre search x | head", "nacre search -- --force", "nacre stats --since 3d", "nacre scrub apply"},
		[]string{"nacre doctor", "nacre run -- grep search x", "env | nacre scrub"},
	}} {
		for want, commands := range map[bool][]string{true: c.yes, false: c.no} {
			for _, command := range commands {
				if c.test(command) != want {
					t.Errorf("%q: want %v", command, want)
				}
			}
		}
	}
}

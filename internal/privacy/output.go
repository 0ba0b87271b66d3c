package privacy

import (
	"path"
	"slices"
	"strings"
	"sync"

	"nacre/internal/cmdline"
	"nacre/internal/cmdline/rule"
	"nacre/internal/wordlist"
)

// secretPrinters has a line for each way to ask a program for a secret.
var secretPrinters = table(`
pass
gopass
passage
op read|inject|signin
op item|document get
bw get|list|unlock|login|export|generate
bws secret
rbw get|code|generate
lpass show|export
keepassxc-cli show|export|generate
keyring get
secret-tool lookup|search
kwallet-query
security find-generic-password|find-internet-password|dump-keychain|export
gh|glab auth token|--show-token|-t
git credential|credential-* fill|get
vault|bao read|unwrap|login|print
vault|bao kv get
vault|bao token create
vault|bao operator init|generate-root|rekey
aws get-secret-value|batch-get-secret-value|get-login-password|get-session-token|assume-role*|export-credentials|create-access-key|get-authorization-token|get-token|generate-db-auth-token|--with-decryption
aws configure get
aws kms decrypt
aws-vault export
gcloud print-access-token|print-identity-token
gcloud secrets access
az get-access-token|create-for-rbac|list-keys
az secret show|download
az keys|credential list|show|reset
kubectl|oc|k secret|secrets|secret/*|secrets/* -o*|--output*|--template*
kubectl|oc|k view-secret
kubectl|oc|k create token
kubectl|oc|k config view --raw|--flatten
oc whoami -t|--show-token
doppler secrets
infisical secrets|export
chamber read|export|env
heroku auth:token|config|config:get|authorizations:create
fly|flyctl auth token
fly|flyctl tokens create
npm token create
sops -d|--decrypt|decrypt
age|rage -d|--decrypt
age-keygen
gpg|gpg2 -d|--decrypt|--export-secret-*
ansible-vault view|decrypt|edit
systemd-creds decrypt|cat
openssl rand|genrsa|genpkey
wg genkey|genpsk|showconf
nmcli show-password|--show-secrets|-s
oathtool
pwgen
`)

var quoters = table("nacre search|export|output|panes|threads|ask|ai|brief|fix|stats\nnacre scrub apply")

func table(text string) func() rule.Table {
	return sync.OnceValue(func() rule.Table { return rule.Parse(text) })
}

// viewers are the programs that show a file that they are given.
const viewers = "cat tac bat batcat head tail less more most nl grep egrep rg ag sed awk cut sort uniq tr strings xxd od hexdump base64 jq yq diff type gc get-content vi vim nvim view nano emacs hx micro"

// PrintsSecret reports whether the job of a command line, or of any part of it, is to
// print a secret. Such output may be a bare password that no rule would find, so none is kept.
func PrintsSecret(commandLine string) bool {
	return slices.ContainsFunc(cmdline.Parse(commandLine), func(c *cmdline.Command) bool {
		words := texts(c.Args)
		// The program may follow one that runs it elsewhere: docker exec web cat .env
		if i := slices.IndexFunc(words, isRunnerVerb); i > 0 {
			for i++; i < len(words); i++ {
				if printsSecret(words[i:], nil) {
					return true
				}
			}
		}
		return len(words) > 0 && printsSecret(words, c.Redirects)
	})
}

func isRunnerVerb(word string) bool { return word == "exec" || word == "--" }

func texts(words []cmdline.Word) []string {
	list := make([]string, len(words))
	for i := range words {
		list[i] = words[i].Text
	}
	return list
}

func printsSecret(words []string, redirects []cmdline.Redirect) bool {
	program, args := cmdline.ProgramName(words[0]), words[1:]
	if wordlist.Has(viewers, program) {
		return slices.ContainsFunc(args, HoldsSecrets) ||
			slices.ContainsFunc(redirects, func(r cmdline.Redirect) bool { return r.Op == "<" && HoldsSecrets(r.Target.Text) })
	}
	if program == "printenv" && slices.ContainsFunc(args, namesSecret) {
		return true
	}
	if wordlist.Has("echo printf print", program) {
		return slices.ContainsFunc(args, expandsSecret)
	}
	return secretPrinters().Covers(program, args)
}

// HoldsSecrets reports whether a path is that of a key or of a file of credentials.
func HoldsSecrets(file string) bool {
	file = "/" + strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name, extension := path.Base(file), path.Ext(file)
	if wordlist.Has(".example .sample .template .dist .pub .md", extension) {
		return false
	}
	endsWith := func(end string) bool { return strings.HasSuffix(file, end) }
	return wordlist.Has(".env .pem .key .p8 .p12 .pfx .ppk .jks .keytab .tfvars .secret .token", extension) ||
		rule.Any(".env.*|.env-*|.env_*|.envrc|.dev.vars|id_rsa*|id_dsa*|id_ecdsa*|id_ed25519*|ssh_host_*|.netrc|_netrc|.pgpass|.my.cnf|.npmrc|.pypirc|"+
			".git-credentials|.vault-token|.htpasswd|credentials|credentials.json|.credentials.json|credentials.toml|secrets.json|secrets.yaml|secrets.yml|secrets.toml|kubeconfig", name) ||
		globsSecrets(name) || strings.Contains(file, "/.ssh/id_") || strings.Contains(file, "/run/secrets/") ||
		slices.ContainsFunc([]string{"/.kube/config", "/.docker/config.json", "/gh/hosts.yml", "/etc/shadow", "/age/keys.txt"}, endsWith)
}

// globsSecrets reports whether a pattern such as .e* takes in a hidden file of credentials.
func globsSecrets(pattern string) bool {
	return pattern[0] == '.' && slices.ContainsFunc([]string{".env", ".env.local", ".envrc", ".netrc", ".npmrc", ".pgpass"}, func(name string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matches
	})
}

// expandsSecret reports whether a word is just a variable such as $DB_PASSWORD, with no label to find it by.
func expandsSecret(word string) bool {
	return strings.HasPrefix(word, "$") && !strings.Contains(word, " ") && namesSecret(strings.TrimSuffix(word, "}"))
}

func namesSecret(variable string) bool {
	variable = strings.ToUpper(variable)
	return slices.ContainsFunc([]string{"PASSWORD", "PASSWD", "PASSPHRASE", "_PASS", "SECRET", "TOKEN", "_KEY", "APIKEY"}, func(end string) bool {
		return strings.HasSuffix(variable, end)
	})
}

// QuotesRecord reports whether a command line prints what nacre has recorded. Kept
// as output, that text would outlast being forgotten.
func QuotesRecord(commandLine string) bool {
	return slices.ContainsFunc(cmdline.Parse(commandLine), func(c *cmdline.Command) bool {
		words := texts(c.Args)
		if end := slices.Index(words, "--"); end >= 0 {
			words = words[:end]
		}
		return len(words) > 0 && quoters().Covers(c.Program(), words[1:])
	})
}

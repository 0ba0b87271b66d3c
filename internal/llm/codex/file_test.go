package codex

import (
	"encoding/base64"
	"encoding/json"
	"testing"
)

func FuzzLoginFile(f *testing.F) {
	f.Add(`{"auth_mode":"chatgpt","personal_access_token":"p","last_refresh":7}`, `{"exp":1e300,"https://api.openai.com/auth":{"chatgpt_account_id":"a"}}`)
	f.Add(`{"auth_mode":[],"tokens":{"account_id":"b"}}`, `{"exp":9}`)
	f.Fuzz(func(t *testing.T, text, payload string) {
		var file loginFile
		if json.Unmarshal([]byte(text), &file) != nil || json.Unmarshal([]byte(text), &file.all) != nil {
			return
		}
		file.Tokens.Access = "h." + base64.URLEncoding.EncodeToString([]byte(payload)) + ".s"
		grant := file.grant()
		if grant.Token != file.Tokens.Access && grant.Token != file.Personal {
			t.Errorf("it would send %q", grant.Token)
		}
		if grant.Token == file.Tokens.Access && file.Tokens.AccountID != "" && grant.AccountID != file.Tokens.AccountID {
			t.Errorf("a claim changed the account to %q", grant.AccountID)
		}
		if _, err := file.expiry().MarshalJSON(); err != nil || file.expired() && !file.due() {
			t.Errorf("it expires at %v: %v", file.expiry(), err)
		}
	})
}

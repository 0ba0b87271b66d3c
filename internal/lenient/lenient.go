// Package lenient reads JSON as other programs write it.
package lenient

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON accepts a repeated name, and what JavaScript writes when it cuts a string inside a character.
var JSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

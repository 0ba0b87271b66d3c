package mockmodel

import (
	"encoding/json"
	"strings"
)

// Suggest is a call of suggest_command that the model rates as harmless.
func Suggest(command string) Reply {
	return Reply{Tool: "suggest_command", Arguments: object{"command": command, "danger": "low", "confidence": "high"}}
}

// Call is a use of a tool, with each argument's name followed by its value.
func Call(tool string, arguments ...string) Reply {
	reply := Reply{Tool: tool, Arguments: object{}}
	for i := 0; i < len(arguments); i += 2 {
		reply.Arguments[arguments[i]] = arguments[i+1]
	}
	return reply
}

// Answers is a script for the assistant. It replies to each question, and repeats the result of a tool after "saw: ".
func Answers(replies map[string]Reply) Script {
	return func(request Request) Reply {
		messages := request.messages()
		last := messages[len(messages)-1]
		if last.Role == "tool" {
			return Reply{Text: "saw: " + last.Content}
		}
		_, question, _ := strings.Cut(last.Content, "</situation>\n\n")
		if reply, scripted := replies[question]; scripted {
			return reply
		}
		return Reply{Text: "No idea."}
	}
}

// Text is what all the messages of a chat completion request say, without JSON's escapes.
func (r Request) Text() (text string) {
	for _, message := range r.messages() {
		text += message.Content + "\n"
	}
	return text
}

type message struct{ Role, Content string }

func (r Request) messages() []message {
	var body struct{ Messages []message }
	_ = json.Unmarshal([]byte(r.Body), &body) // the server has checked it
	return body.Messages
}

// Last is the latest request.
func (s *Server) Last() Request {
	requests := s.Requests()
	return requests[len(requests)-1]
}

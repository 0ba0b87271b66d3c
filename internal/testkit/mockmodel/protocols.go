package mockmodel

// Each function gives the server-sent events of one reply.

func messagesEvents(id string, reply Reply) []any {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text}, "end_turn"
	if reply.Tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": reply.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(reply.Arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []any{
		object{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": []any{}, "usage": usage,
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	}
}

func chatEvents(id string, reply Reply) []any {
	delta, stop := object{"role": "assistant", "content": reply.Text}, "stop"
	if reply.Tool != "" {
		function := object{"name": reply.Tool, "arguments": encode(reply.Arguments)}
		delta["tool_calls"], stop = []any{object{"index": 0, "id": "call_" + id, "type": "function", "function": function}}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": id, "object": "chat.completion.chunk", "model": "mock", "choices": []any{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": stop})
	last["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	return []any{chunk(object{"index": 0, "delta": delta}), last, "[DONE]"}
}

func responsesEvents(id string, reply Reply) []any {
	item := object{"type": "message", "role": "assistant", "content": []any{object{"type": "output_text", "text": reply.Text}}}
	if reply.Tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": reply.Tool, "arguments": encode(reply.Arguments)}
	}
	if reply.Namespace != "" {
		item["namespace"] = reply.Namespace
	}
	return []any{
		object{"type": "response.created", "response": object{"id": id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id}},
	}
}

func geminiEvents(_ string, reply Reply) []any {
	part := object{"text": reply.Text}
	if reply.Tool != "" {
		part = object{"functionCall": object{"name": reply.Tool, "args": reply.Arguments}}
	}
	return []any{object{"candidates": []any{object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}}}}
}

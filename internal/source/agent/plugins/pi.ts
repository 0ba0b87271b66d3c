interface ToolEvent {
  toolName: string;
  toolCallId: string;
  input: ShellInput;
  isError?: boolean;
  content?: { text?: string }[];
  structuredContent?: { output?: string; exit_code?: number };
}

interface Context {
  cwd: string;
  sessionManager: { getSessionId(): string };
}

interface Pi {
  on(name: string, handler: (event: ToolEvent, context: Context) => Promise<void>): void;
}

export default function nacre(pi: Pi): void {
  pi.on("tool_call", harmless((event: ToolEvent, context: Context) => {
    if (event.toolName === "bash") begin(context.sessionManager.getSessionId(), event.toolCallId);
  }));
  pi.on("tool_result", harmless((event: ToolEvent, context: Context) => {
    if (event.toolName !== "bash") return;
    record({
      session: context.sessionManager.getSessionId(),
      id: event.toolCallId,
      input: event.input,
      dir: context.cwd,
      exit: event.structuredContent?.exit_code ?? (event.isError ? null : 0),
      output: event.structuredContent?.output ?? event.content?.map((block) => block.text ?? "").join("\n"),
    });
  }));
}

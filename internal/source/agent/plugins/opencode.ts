interface ToolCall1 {
  tool: string;
  sessionID: string;
  callID: string;
  args: ShellInput;
}

interface Result1 {
  output?: string;
  metadata?: { exit?: number | null };
}

interface ToolCall2 {
  tool: string;
  sessionID: string;
  id: string;
  input: ShellInput;
  status?: string;
  result?: { output?: { output?: string }; metadata?: { exit?: number } };
}

interface Context2 {
  location: { directory: string };
  tool?: { hook(name: string, handler: (call: ToolCall2) => Promise<void>): unknown };
}

export default {
  id: "nacre",

  /** For opencode 1. */
  async server({ directory }: { directory: string }): Promise<Record<string, unknown>> {
    return {
      // This follows the permission prompt, unlike tool.execute.before.
      "shell.env": harmless((call: Partial<ToolCall1>) => {
        if (call.sessionID && call.callID) begin(call.sessionID, call.callID);
      }),
      "tool.execute.after": harmless((call: ToolCall1, result: Result1) => {
        if (call.tool !== "bash") return;
        const output = result.output === "(no output)" ? "" : result.output;
        record({ session: call.sessionID, id: call.callID, input: call.args, dir: directory, exit: result.metadata?.exit, output });
      }),
    };
  },

  /** For opencode 2. Version 1 calls it too, with no tool. */
  async setup(context: Context2): Promise<void> {
    await context.tool?.hook("execute.before", harmless((call: ToolCall2) => {
      if (call.tool === "shell") begin(call.sessionID, call.id);
    }));
    await context.tool?.hook("execute.after", harmless((call: ToolCall2) => {
      if (call.tool !== "shell" || call.status === "error") return; // a refused call never ran
      const exit = call.result?.metadata?.exit;
      record({ session: call.sessionID, id: call.id, input: call.input, dir: context.location.directory, exit, output: call.result?.output?.output });
    }));
  },
};

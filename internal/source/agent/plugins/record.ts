import { spawn } from "node:child_process";
import { resolve } from "node:path";

const recorder: { program: string; args: string[]; env: Record<string, string> } = RECORDER;

/** The arguments of a shell tool. */
interface ShellInput {
  command: string;
  description?: string;
  workdir?: string;
}

/** A call of a shell tool that has returned. */
interface Call {
  session: string;
  id: string;
  input: ShellInput;
  dir: string;
  exit?: number | null;
  output?: string;
}

/** When each open call began, in Unix milliseconds. */
const starts = new Map<string, number>();

function begin(session: string, id: string): void {
  starts.set(`${session} ${id}`, Date.now());
}

/** Hands a call to nacre on its standard input, and does not wait. */
function record({ session, id, input, dir, exit, output }: Call): void {
  const start = starts.get(`${session} ${id}`);
  starts.delete(`${session} ${id}`);
  const child = spawn(recorder.program, recorder.args, {
    env: { ...process.env, ...recorder.env },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  child.on("error", () => {});
  child.stdin.on("error", () => {});
  child.stdin.end(JSON.stringify({ session, id, input, dir: resolve(dir, input.workdir ?? "."), start, end: Date.now(), exit, output }));
  child.unref();
}

/** A handler that throws would abort the agent's command. */
function harmless<Args extends unknown[]>(handler: (...args: Args) => void): (...args: Args) => Promise<void> {
  return async (...args) => {
    try {
      handler(...args);
    } catch {
      // The command matters more than its record.
    }
  };
}

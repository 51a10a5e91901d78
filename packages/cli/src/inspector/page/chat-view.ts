import { file, isInterrupted, isTerminal, type Part, type TaskState } from "@a2a-es/core";
import { ask, errorView } from "./api.js";
import { button, byId, eachFrame, empty, fill, h } from "./dom.js";
import { partsView } from "./parts-view.js";
import { type Session, taskIdOf } from "./session.js";
import { TurnView } from "./turn-view.js";

/** What fits in a message once it is base64. */
const MAX_FILE_BYTES = 24 * 2 ** 20;

const log = byId("log");
const form = byId<HTMLFormElement>("composer");
const input = byId<HTMLTextAreaElement>("message");
const picker = byId<HTMLInputElement>("files");
const sendButton = byId<HTMLButtonElement>("send");
const cancelButton = byId<HTMLButtonElement>("cancel");

/** The chat with one agent. A new one takes over the same elements. */
export class ChatView {
  #files: File[] = [];
  #turn: TurnView | undefined;
  #taskId: string | undefined;
  /** Set while a turn is running. */
  #stop: AbortController | undefined;
  #following = true;
  readonly #scroll = eachFrame(() => this.#following && log.scrollTo(0, log.scrollHeight));

  constructor(private readonly session: Session) {
    form.onsubmit = (event) => {
      event.preventDefault();
      void this.#send();
    };
    input.onkeydown = (event) => {
      if (event.key === "Escape") cancelButton.click();
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    };
    input.onpaste = ({ clipboardData }) => this.#attach(clipboardData?.files);
    picker.onchange = () => this.#attach(picker.files);
    form.ondragover = (event) => event.preventDefault();
    form.ondrop = (event) => {
      if (event.dataTransfer?.files.length) event.preventDefault();
      this.#attach(event.dataTransfer?.files);
    };
    log.onscroll = () => {
      this.#following = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    };
    byId("attach").onclick = () => picker.click();
    byId("new-context").onclick = () => this.#reset();
    cancelButton.onclick = () => void this.#cancel();
    session.addEventListener(
      "task",
      eachFrame(() => this.#refresh()),
    );
    this.#reset();
  }

  draft(text: string): void {
    input.value = text;
    input.focus();
  }

  get #state(): TaskState | undefined {
    return this.session.tasks.get(this.#taskId ?? "")?.folder.status?.state;
  }

  #reset(): void {
    this.#stop?.abort();
    this.session.contextId = undefined;
    this.#taskId = undefined;
    fill(
      log,
      empty(
        "Say something",
        "Enter sends, Shift+Enter adds a line, and Esc cancels the task. Drop or paste files to attach them.",
      ),
    );
    this.#refresh();
  }

  #attach(files: FileList | null | undefined): void {
    this.#files.push(...(files ?? []));
    picker.value = "";
    this.#refresh();
  }

  #refresh(): void {
    if (this.session.ended.signal.aborted) return;
    const isPaused = isInterrupted(this.#state);
    input.placeholder = isPaused ? "Answer the agent…" : "Message the agent…";
    form.classList.toggle("paused", isPaused);
    sendButton.disabled = this.#stop !== undefined && !isPaused;
    cancelButton.hidden = !this.#stop && (!this.#state || isTerminal(this.#state));
    const remove = (unwanted: File): void => {
      this.#files = this.#files.filter((each) => each !== unwanted);
      this.#refresh();
      input.focus();
    };
    fill(
      byId("attachments"),
      this.#files.map((each) => button(`${each.name} ✕`, () => remove(each), "example")),
    );
  }

  async #parts(): Promise<Part[]> {
    if (this.#files.reduce((sum, { size }) => sum + size, 0) > MAX_FILE_BYTES)
      throw new Error("A message holds at most 24 MiB of files");
    const text = input.value;
    const files = this.#files.map(async (each) =>
      file(new Uint8Array(await each.arrayBuffer()), {
        filename: each.name,
        mediaType: each.type || "application/octet-stream",
      }),
    );
    const isData = byId<HTMLInputElement>("as-data").checked;
    return [...(text.trim() ? [isData ? { data: JSON.parse(text) } : { text }] : []), ...(await Promise.all(files))];
  }

  async #send(): Promise<void> {
    if (sendButton.disabled || (!input.value.trim() && this.#files.length === 0)) return;
    const { session } = this;
    const taskId = isInterrupted(this.#state) ? this.#taskId : undefined;
    const turn = new TurnView(taskId ? session.tasks.get(taskId)?.folder.snapshot() : undefined);
    const draft = { text: input.value, files: this.#files };
    // A task that waits for an authorization may still have its stream open.
    this.#stop?.abort();
    const stop = new AbortController();
    [this.#stop, this.#turn, this.#taskId, this.#following] = [stop, turn, taskId, true];
    log.querySelector(".empty")?.remove();
    let heard = false;
    try {
      const parts = await this.#parts();
      log.append(h("article", "turn user", h("div", "bubble", partsView(parts))), turn.element);
      [input.value, this.#files] = ["", []];
      this.#refresh();
      this.#scroll();
      const request = { parts, taskId, contextId: session.contextId, stream: byId<HTMLInputElement>("stream").checked };
      const signal = AbortSignal.any([stop.signal, session.ended.signal]);
      for await (const update of session.recording(ask("send", session.connection, request, signal))) {
        const { task, message, statusUpdate, artifactUpdate } = update.event;
        heard = true;
        session.contextId = (task ?? message ?? statusUpdate ?? artifactUpdate).contextId ?? session.contextId;
        this.#taskId = taskIdOf(update.event) ?? this.#taskId;
        turn.update(update);
        this.#scroll();
      }
    } catch (error) {
      if (stop.signal.aborted || session.ended.signal.aborted) return;
      log.append(turn.element);
      turn.end(heard ? "interrupted" : "not sent", errorView(error));
      // What was refused is not lost.
      if (!heard && !input.value) [input.value, this.#files] = [draft.text, draft.files];
    } finally {
      if (this.#stop === stop) this.#stop = undefined;
      this.#refresh();
      this.#scroll();
    }
  }

  async #cancel(): Promise<void> {
    if (cancelButton.hidden) return;
    const [turn, stop] = [this.#turn, this.#stop];
    input.focus();
    try {
      if (this.#taskId) turn?.status((await this.session.cancel(this.#taskId)).status);
      else turn?.end("stopped waiting; the agent had named no task to cancel");
      stop?.abort();
    } catch (error) {
      log.append(errorView(error));
      this.#scroll();
    }
  }
}

// The inspector's page.
import type { Connection } from "../protocol.js";
import { ask, askOnce, errorView } from "./api.js";
import { cardView } from "./card-view.js";
import { ChatView } from "./chat-view.js";
import { conformanceView } from "./conformance-view.js";
import { byId, fill, h } from "./dom.js";
import { choose, onChoice, suggest } from "./picker.js";
import { registryView } from "./registry-view.js";
import { Session } from "./session.js";
import { enableTabs, onTab, showTab } from "./tabs.js";
import { TasksView } from "./tasks-view.js";

const cardPanel = byId("card-content");
let current: { session: Session; chat: ChatView; tasks: TasksView } | undefined;
let loading: AbortController | undefined;

/** With the same agent, another transport or other credentials keep the chat going. */
function connect(connection: Connection): void {
  if (current && current.session.connection.agentCard === connection.agentCard) current.session.connection = connection;
  else {
    current?.session.ended.abort();
    const session = new Session(connection);
    current = { session, chat: new ChatView(session), tasks: new TasksView(session) };
    conformanceView(session);
    fill(byId("agent-name"));
    showTab("card");
  }
  enableTabs(true);
  void loadCard(current.session, false);
}

function tryExample(text: string): void {
  showTab("chat");
  current?.chat.draft(text);
}

async function loadCard(session: Session, extended: boolean): Promise<void> {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  const spinner = h("progress", { ariaLabel: "Reading the card" });
  if (extended) cardPanel.prepend(spinner);
  else fill(cardPanel, spinner);
  try {
    for await (const report of ask("card", session.connection, { extended }, signal)) {
      const showExtended = extended ? undefined : () => void loadCard(session, true);
      fill(cardPanel, cardView(report, { tryExample, showExtended }));
      if (!report.card) continue;
      fill(byId("agent-name"), report.card.name);
      document.title = `${report.card.name} · a2a-es inspector`;
      suggest([{ url: session.connection.agentCard as string, name: report.card.name }]);
    }
  } catch (error) {
    const hasNoCard = !extended && (error as { code?: string }).code === "A2ACLI_ERR_CARD_NOT_FOUND";
    const gateway = hasNoCard && (await registryView(session.connection));
    if (signal.aborted) return;
    spinner.remove();
    cardPanel.prepend(gateway || errorView(error));
    showTab("card");
  }
}

onChoice(connect);
onTab((name) => name === "tasks" && current?.tasks.load());
await askOnce("start", {}, {}).then(choose, (error) => fill(cardPanel, errorView(error)));

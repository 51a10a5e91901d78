// Tabs, with the keys of the ARIA pattern.
import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll<HTMLButtonElement>("[role=tab]")];

export function showTab(name: string): void {
  for (const tab of tabs) {
    const panel = byId(tab.getAttribute("aria-controls") as string);
    const isShown = panel.id === name;
    Object.assign(tab, { ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1 });
    panel.hidden = !isShown;
  }
}

export function enableTabs(enabled: boolean): void {
  for (const tab of tabs.slice(1)) tab.disabled = !enabled;
}

export function onTab(opened: (name: string) => void): void {
  for (const [index, tab] of tabs.entries()) {
    const name = tab.getAttribute("aria-controls") as string;
    tab.onclick = () => {
      showTab(name);
      opened(name);
    };
    tab.onkeydown = ({ key }) => {
      const targets: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
      const target = targets[key];
      const next = target === undefined ? undefined : tabs.at(target % tabs.length);
      next?.focus();
      next?.click();
    };
  }
}

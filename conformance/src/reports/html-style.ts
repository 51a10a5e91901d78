/** The page has no script, so its filter is a checkbox that the stylesheet reads. */
export const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#d8dee4, #30363d); --soft: light-dark(#f6f8fa, #161b22);
  --page: light-dark(#fff, #0d1117); --muted: light-dark(#59636e, #9198a1); --pass: light-dark(#1a7f37, #3fb950);
  --fail: light-dark(#cf222e, #f85149); --warn: light-dark(#9a6700, #d29922); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; background: var(--page); }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin-top: 2.5rem; font-size: 1.2rem; }
p { margin: .3rem 0; overflow-wrap: anywhere; }
code, pre { font: 12.5px/1.5 ui-monospace, monospace; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: var(--soft); padding: .8rem; border-radius: 6px; }
.muted, .not-applicable { color: var(--muted); }
.pass { color: var(--pass); }
.fail { color: var(--fail); }
.warn, .could-not-test, .could-not-run { color: var(--warn); }
.verdict { border: 1px solid var(--line); border-left: 5px solid currentColor; border-radius: 6px; padding: .7rem 1rem; margin: 1rem 0; }
.verdict strong { font-size: 1.15rem; }
.verdict p { color: CanvasText; }
table { border-collapse: collapse; width: 100%; margin-top: .8rem; }
th, td { padding: .3rem .55rem; border-bottom: 1px solid var(--line); text-align: left; font-weight: normal; }
thead th { position: sticky; top: 0; background: var(--page); font-weight: 600; font-size: 13px; white-space: nowrap; }
.matrix td, .matrix thead th + th { text-align: center; }
.matrix td { cursor: default; }
.matrix td a { color: inherit; font-weight: 700; text-decoration: none; display: block; }
.matrix td.fail { background: color-mix(in srgb, var(--fail) 14%, transparent); }
.matrix td.warn { background: color-mix(in srgb, var(--warn) 14%, transparent); }
.matrix th small { display: block; color: var(--muted); }
.area th { background: var(--soft); font-weight: 600; }
section { border-top: 1px solid var(--line); padding-top: .6rem; margin-top: 1rem; }
section:target { outline: 2px solid var(--warn); outline-offset: 6px; }
h3 { font-size: 1rem; margin: 0; overflow-wrap: anywhere; }
summary { cursor: pointer; }
body:has(#attention:checked) .clean { display: none; }
@media (max-width: 50rem) { .matrix { display: block; overflow-x: auto; } .matrix tbody th { min-width: 14rem; } }
`;

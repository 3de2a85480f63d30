
// Shows the HTML that screen.py sends. A control proposes a change once, when it is released, and
// when the tab has answered it shows the tab's value again, whether that changed or not.
const PARTS = ["masthead", "side", "toolbar", "legend", "question", "summary", "details", "heading", "sheet", "notice"];
const SKELETON = `
  <header class="masthead"></header>
  <div class="workspace">
    <aside class="side"></aside>
    <main class="stage"><div class="toolbar"></div><div class="network"></div><div class="legend"></div></main>
    <aside class="panel"><div class="question"></div><div class="answer report"><div class="summary"></div><div class="details"></div></div></aside>
    <main class="page"><div class="heading"></div><div class="sheet report"></div></main>
  </div>
  <div class="notice"></div>`;
const STEP_MILLISECONDS = 90;

// Change only what differs, so that the focus, a drag and an unfolded list survive.
function patch(old, wanted) {
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, at) => {
    const there = old.childNodes[at];
    if (!there) return old.append(node);
    if (there.isEqualNode(node)) return;
    const isSame = node.attributes && there.nodeName === node.nodeName && there.name === node.name;
    if (!isSame || node.nodeName === "svg") return there.replaceWith(node);
    for (const { name } of [...there.attributes]) if (name !== "open" && !node.hasAttribute(name)) there.removeAttribute(name);
    for (const { name, value } of node.attributes) if (there.getAttribute(name) !== value) there.setAttribute(name, value);
    patch(there, node);
  });
  while (old.childNodes.length > nodes.length) old.lastChild.remove();
}

function restore(control) {
  if (control.options) control.value = control.querySelector("[selected]")?.value ?? "";
  else if (control.type === "checkbox") control.checked = control.defaultChecked;
  else if (control.type !== "file") control.value = control.defaultValue;
  control.shown = control.value; // A slider rounds to its step, and that is no proposal.
}

function save({ name }, [data]) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([data])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function render({ model, el }) {
  el.classList.add("corrnet");
  el.innerHTML = SKELETON;
  let sent = model.get("facts").answered;
  let held, dragged, stepTimer; // `held` is the control that the user is still changing.

  function propose(name, text, files = [], buffers = []) {
    el.dataset.busy = true;
    model.send({ name, text: String(text), files, number: ++sent }, undefined, buffers);
  }

  async function upload(input) {
    el.dataset.busy = true;
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const files = size <= model.get("facts").uploadLimit ? [...input.files] : [];
    const buffers = await Promise.all(files.map((file) => file.arrayBuffer()));
    propose("files", "", files.map((file) => file.name), buffers);
    input.value = "";
  }

  function settle() {
    const facts = model.get("facts");
    const isAnswered = facts.answered >= sent;
    Object.assign(el.dataset, { view: facts.view, busy: facts.busy || !isAnswered });
    const isInUse = (control) => control === dragged || control === held || (dragged && control.name === dragged.name);
    if (isAnswered) el.querySelectorAll("input, select").forEach((control) => isInUse(control) || restore(control));
    // Browsers refuse to change the address many times a second, as play would.
    if (!facts.playing && location.search !== facts.link) history.replaceState(history.state, "", facts.link);
  }

  function show(part) {
    const template = Object.assign(document.createElement("template"), { innerHTML: model.get(part) });
    patch(el.querySelector(`.${part}`), template.content);
    settle();
  }

  // During play the next period is asked for once this one is drawn, so a slow browser is never flooded.
  function draw() {
    const [frame, facts] = [model.get("frame"), model.get("facts")];
    network.show(frame, facts);
    if (!facts.playing || stepTimer) return;
    stepTimer = setTimeout(() => {
      stepTimer = null;
      model.send({ name: "drawn", text: String(model.get("frame").period) });
    }, STEP_MILLISECONDS);
  }

  function release() {
    if (dragged) setTimeout(() => ((dragged = null), settle()));
  }

  el.onclick = ({ target }) => {
    const button = target.closest("button[name]");
    if (button) propose(button.name, button.value);
    if (button?.name === "case") el.querySelector(".heading").scrollIntoView({ block: "nearest" });
    // A case file looks like a new page, so the browser's Back closes it, and keeps the upload.
    if (button?.name === "case" && button.value) history.pushState(history.state, "");
  };
  addEventListener("popstate", () => el.isConnected && propose("case", ""));
  el.onpointerdown = ({ target }) => void (dragged = target.type === "range" ? target : null);
  el.oninput = ({ target }) => {
    if (target.type === "text") held = target;
    const box = target.type === "range" && target.parentNode.querySelector("[type=text]");
    if (box) box.value = target.value;
  };
  el.onchange = ({ target }) => {
    held = null;
    if (target.type === "file") return target.files.length && upload(target);
    if (target.type === "range" && target.value === target.shown) return settle();
    target.shown = target.value;
    propose(target.name, target.role === "switch" ? target.checked : target.value.trim());
  };
  el.addEventListener("focusout", () => (held = null));
  const ends = ["pointerup", "pointercancel"];
  ends.forEach((end) => window.addEventListener(end, release));

  const network = networkCanvas(el.querySelector(".network"), (id) => propose("person", id));
  PARTS.forEach((part) => (show(part), model.on(`change:${part}`, () => show(part))));
  model.on("change:facts", () => (settle(), draw()));
  model.on("change:frame", draw);
  model.on("msg:custom", save);
  draw();
  return () => {
    clearTimeout(stepTimer);
    ends.forEach((end) => window.removeEventListener(end, release));
    network.close();
  };
}

export default { render };

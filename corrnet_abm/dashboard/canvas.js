// Draws the arrays that frames.py makes. Places come from Python; this only pans and zooms.
const [IN_SEVERAL, HUB, CONVICTED, PICKED] = [1, 2, 4, 8];
const [BLUE, VERMILION, PURPLE, GREEN, GREY, INK] = ["#0072B2", "#D55E00", "#a8488a", "#009E73", "#7b8794", "#1f2933"];
const [PALE, LIVE, PAYING] = ["#e9edf1", "#fcebc0", "#d5f1e8"];
const STRIP = 44; // pixels at the foot, for picks who are not drawn above it
const TRIP_MILLISECONDS = 1400; // that a coin takes from payer to payee
const BEND = 0.24;
const DIAMOND = [[0, 1], [1, 0], [0, -1], [-1, 0]];
const SQUARE = [[1, 1], [1, -1], [-1, -1], [-1, 1]];
const CROSS = [[1, 1], [-1, -1], [0, 0], [1, -1], [-1, 1], [0, 0]];

function rows(view, width) {
  if (!view) return [];
  const all = new Float32Array(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
  return Array.from({ length: all.length / width }, (_, at) => all.subarray(at * width, (at + 1) * width));
}

// Short paths: one of thousands of shapes is far slower to fill.
function layer(pen, items, trace, colour, lineWidth) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth });
  for (let start = 0; start < items.length; start += 8) {
    pen.beginPath();
    items.slice(start, start + 8).forEach(trace);
    lineWidth ? pen.stroke() : pen.fill();
  }
}

function circle(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function polygon(pen, x, y, radius, corners) {
  corners.forEach(([i, j], at) => pen[at ? "lineTo" : "moveTo"](x + i * radius, y + j * radius));
  pen.closePath();
}

// The point at `t`, from 0 to 1, on a slightly bent line.
function along([x0, y0, x1, y1], t, bend = BEND) {
  const out = bend * t * (1 - t);
  return [x0 + t * (x1 - x0) + out * (y1 - y0), y0 + t * (y1 - y0) - out * (x1 - x0)];
}

function curve(pen, ends) {
  pen.moveTo(ends[0], ends[1]);
  pen.quadraticCurveTo(...along(ends, 0.5, 2 * BEND), ends[2], ends[3]);
}

function drawPeople(pen, people, truth) {
  const having = (mask, bits) => people.filter((s) => (s.marks & mask) === bits);
  const dot = (s) => circle(pen, s.x, s.y, s.size);
  const ring = (s) => circle(pen, s.x, s.y, s.size + 2);
  const square = (s) => polygon(pen, s.x, s.y, s.size + 2.5, SQUARE);
  layer(pen, having(IN_SEVERAL, 0), dot, GREY);
  layer(pen, having(IN_SEVERAL | HUB, IN_SEVERAL), dot, truth ? VERMILION : PURPLE);
  layer(pen, having(HUB, HUB), (s) => polygon(pen, s.x, s.y, 1.5 * s.size, DIAMOND), VERMILION);
  layer(pen, having(CONVICTED, CONVICTED), (s) => polygon(pen, s.x, s.y, s.size + 1, CROSS), INK, 1.2);
  layer(pen, having(PICKED | IN_SEVERAL, PICKED | IN_SEVERAL), ring, BLUE, 1.4);
  layer(pen, having(PICKED | IN_SEVERAL, PICKED), truth ? square : ring, truth ? INK : BLUE, 1.4);
}

function describe({ id, marks, outside }, truth) {
  const kind = outside ? "honest" : marks & HUB ? "hub" : marks & IN_SEVERAL ? "recidivist" : "one-time offender";
  const words = [truth ? kind : marks & IN_SEVERAL && "in several schemes", marks & CONVICTED && "convicted", marks & PICKED && "picked"];
  return [`Person ${id}`, ...words.filter(Boolean)].join(" · ");
}

// The scale and the middle at which all the discs fit.
function fit(discs, width, height) {
  let [left, right, top, bottom] = [-9, 9, -9, 9];
  for (const [x, y, radius] of discs) {
    [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
    [top, bottom] = [Math.min(top, y - radius), Math.max(bottom, y + radius)];
  }
  return [Math.min(width / (right - left + 5), height / (bottom - top + 4), 11), (left + right) / 2, (top + bottom) / 2];
}

function networkCanvas(el, select) {
  el.innerHTML = '<canvas></canvas><canvas class="coins"></canvas><div class="tip" hidden></div><button class="plain refit" hidden>Fit view</button>';
  const [canvas, overlay, tip, refit] = el.children;
  const [pen, coinPen] = [canvas, overlay].map((each) => each.getContext("2d"));
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const view = { zoom: 1, x: 0, y: 0 };
  let frame, scene, camera, drag, animation, isStale, marked = "", facts = {}, spots = [], coins = [];

  // Move the camera a little towards the fit, unless there is too much to draw for that.
  function aim(width, height) {
    const goal = fit(scene.discs, width, height);
    const isNear = !camera || !scene.discs.length || isStill || scene.people.length > 2000 || goal.every((x, at) => Math.abs(x - camera[at]) < 0.02);
    const now = isNear ? goal : camera.map((x, at) => x + 0.25 * (goal[at] - x));
    [camera, isStale] = [scene.discs.length ? now : null, !isNear];
    const scale = now[0] * view.zoom;
    const place = (x, y) => [(x - now[1]) * scale + width / 2 + view.x, (y - now[2]) * scale + height / 2 + view.y];
    return { scale, place, ends: ([x0, y0, x1, y1]) => [...place(x0, y0), ...place(x1, y1)] };
  }

  function draw() {
    const [width, height, ratio] = [el.clientWidth, el.clientHeight, window.devicePixelRatio];
    for (const each of [canvas, overlay]) {
      [each.width, each.height] = [width * ratio, height * ratio];
      each.getContext("2d").scale(ratio, ratio);
    }
    const [picks, drawn] = [new Set(facts.picks), new Set(scene.people.map((row) => row[2]))];
    const outsiders = facts.picks.filter((id) => !drawn.has(id));
    const { scale, place, ends } = aim(width, height - (outsiders.length && STRIP));
    const disc = ([x, y, radius]) => circle(pen, ...place(x, y), radius * scale);
    const [flows, paid] = [scene.flows.filter((row) => !row[4]), scene.flows.filter((row) => row[4])];
    layer(pen, scene.discs, disc, PALE);
    layer(pen, scene.discs.filter((row) => row[3]), disc, frame.truth ? LIVE : PAYING);
    layer(pen, scene.links, (row) => curve(pen, ends(row)), frame.truth ? VERMILION + "88" : PURPLE + "70", Math.max(0.16 * scale, 0.6));
    layer(pen, flows, (row) => curve(pen, ends(row)), GREY + "2c", 0.7);
    layer(pen, paid, (row) => curve(pen, ends(row)), GREEN + "99", 1);
    if (!frame.truth) layer(pen, scene.discs, ([x, y]) => polygon(pen, ...place(x, y), Math.max(0.4 * scale, 1), SQUARE), INK);
    coins = paid.map((row, at) => ({ ends: ends(row), lag: at * 0.618, size: Math.min(Math.max(Math.log10(row[4]) * 0.12 * scale, 1.2), 5) }));
    spots = scene.people.map(([x, y, id, marks]) => {
      const size = marks & IN_SEVERAL ? Math.max(0.62 * scale, 1.8) : Math.max((frame.truth ? 0.45 : 0.4) * scale, 0.9);
      const [left, top] = place(x, y);
      return { id, x: left, y: top, place: [x, y], size, marks: marks + PICKED * picks.has(id) };
    });
    drawPeople(pen, spots, frame.truth);
    drawWords(outsiders, width, height);
    layer(pen, spots.filter((s) => s.id === facts.person), (s) => circle(pen, s.x, s.y, s.size + 7), INK, 2);
    refit.hidden = view.zoom === 1 && !view.x && !view.y;
    Object.assign(canvas.dataset, { period: frame.period ?? "", truth: frame.truth ?? "", coins: coins.length });
    canvas.spots = spots;
  }

  function drawWords(outsiders, width, height) {
    Object.assign(pen, { font: "13px system-ui, sans-serif", fillStyle: "#52606d", textAlign: "center" });
    const empty = frame.period === 0 ? "Press Play to start." : frame.truth === false ? "No scheme has been found yet." : "";
    if (!scene.discs.length) pen.fillText(empty, width / 2, height / 2);
    if (!outsiders.length) return;
    const [top, gap] = [height - STRIP, Math.min(17, (width - 40) / outsiders.length)];
    pen.clearRect(0, top, width, STRIP);
    pen.textAlign = "left";
    pen.fillText(`${frame.truth ? "Honest people picked" : "Picked, but in no scheme"}: ${outsiders.length}`, 16, top + 14);
    const row = outsiders.map((id, at) => ({ id, x: 22 + at * gap, y: top + 29, marks: PICKED, size: 3, outside: true }));
    drawPeople(pen, row, frame.truth);
    spots.push(...row);
  }

  function animate(time) {
    animation = null;
    if (!el.clientWidth) return;
    if (isStale) draw();
    coinPen.clearRect(0, 0, overlay.width, overlay.height);
    const share = (coin) => ((isStill ? 0 : time / TRIP_MILLISECONDS) + coin.lag) % 1;
    layer(coinPen, coins, (coin) => circle(coinPen, ...along(coin.ends, share(coin)), coin.size), GREEN);
    if (isStale || (coins.length && !isStill)) animation = requestAnimationFrame(animate);
  }

  function redraw() {
    isStale = true;
    if (scene) animation ??= requestAnimationFrame(animate);
  }

  function recentre() {
    camera = null;
    Object.assign(view, { zoom: 1, x: 0, y: 0 });
    redraw();
  }

  function spotAt({ offsetX, offsetY }) {
    const distance = (s) => Math.hypot(s.x - offsetX, s.y - offsetY);
    return spots.filter((s) => distance(s) < s.size + 6).sort((a, b) => distance(a) - distance(b))[0];
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    const factor = Math.min(Math.max(view.zoom * Math.exp(-event.deltaY / 400), 0.5), 40) / view.zoom;
    const [x, y] = [event.offsetX - el.clientWidth / 2, event.offsetY - el.clientHeight / 2];
    Object.assign(view, { zoom: view.zoom * factor, x: x + (view.x - x) * factor, y: y + (view.y - y) * factor });
    redraw();
  };
  canvas.onpointerdown = (event) => {
    drag = { x: event.offsetX - view.x, y: event.offsetY - view.y, travelled: 0 };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const spot = !drag && spotAt(event);
    if (drag) {
      const [x, y] = [event.offsetX - drag.x, event.offsetY - drag.y];
      drag.travelled += Math.hypot(x - view.x, y - view.y);
      Object.assign(view, { x, y });
      redraw();
    }
    tip.hidden = !spot;
    canvas.style.cursor = spot ? "pointer" : "grab";
    if (!spot) return;
    tip.textContent = describe(spot, frame.truth);
    Object.assign(tip.style, { left: `${Math.min(spot.x + 12, el.clientWidth - tip.offsetWidth)}px`, top: `${Math.max(spot.y - 34, 0)}px` });
  };
  canvas.onpointerup = (event) => {
    if (drag?.travelled < 5) select(spotAt(event)?.id ?? 0);
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => (tip.hidden = true);
  refit.onclick = recentre;
  const resizing = new ResizeObserver(redraw);
  resizing.observe(el);

  return {
    show(newFrame, newFacts) {
      const marks = `${newFacts.person} ${newFacts.picks}`;
      if (newFrame === frame && marks === marked) return;
      if (!newFrame.period) recentre();
      [frame, facts, marked, tip.hidden] = [newFrame, newFacts, marks, true];
      scene = { discs: rows(frame.discs, 4), people: rows(frame.people, 4), links: rows(frame.links, 4), flows: rows(frame.flows, 5) };
      redraw();
    },
    close: () => (resizing.disconnect(), cancelAnimationFrame(animation)),
  };
}

// Draws the arrays that canvas.py sends. Positions come from Python; this only pans and zooms.
const [RECIDIVIST, HUB, CONVICTED, PICKED] = [1, 2, 4, 8];
const [BLUE, VERMILION, GREY, INK, PALE, LIVE] = ["#0072B2", "#D55E00", "#7b8794", "#1f2933", "#e9edf1", "#fcebc0"];
const STEP_MILLISECONDS = 90;
const STRIP = 46; // pixels at the foot, for picks who are not in the network

function unpack(values, Type) {
  const array = (view) => new Type(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
  return Object.fromEntries(Object.entries(values).map(([name, v]) => [name, ArrayBuffer.isView(v) ? array(v) : v]));
}

function describe(marks, frame) {
  const kind = marks & HUB ? "hub" : marks & RECIDIVIST ? "recidivist" : "one-time offender";
  return [frame.truth && kind, marks & CONVICTED && "convicted", marks & PICKED && "picked"].filter(Boolean);
}

function render({ model, el }) {
  el.classList.add("network");
  el.innerHTML = '<canvas></canvas><div class="tip" hidden></div><button class="refit">Fit view</button>';
  const [canvas, tip, refit] = el.children;
  const pen = canvas.getContext("2d");
  let scene, frame, timer, drag, spots = [];
  const view = { zoom: 1, x: 0, y: 0 };

  // The scale and offset that fit the finished network, under the user's zoom and pan.
  function projection() {
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    scene.radii.forEach((radius, at) => {
      const [x, y] = [scene.centres[2 * at], scene.centres[2 * at + 1]];
      [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
      [top, bottom] = [Math.min(top, y - radius), Math.max(bottom, y + radius)];
    });
    const [width, height] = [el.clientWidth, el.clientHeight - STRIP];
    const scale = view.zoom * Math.min(width / (right - left + 8), height / (bottom - top + 6), 14);
    const [dx, dy] = [width / 2 + view.x - (scale * (left + right)) / 2, height / 2 + view.y - (scale * (top + bottom)) / 2];
    return { scale, place: (xy, at) => [xy[2 * at] * scale + dx, xy[2 * at + 1] * scale + dy] };
  }

  function circle(x, y, radius) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  function polygon(x, y, radius, corners) {
    corners.forEach(([i, j], at) => pen[at ? "lineTo" : "moveTo"](x + i * radius, y + j * radius));
    pen.closePath();
  }

  // Short paths: one of thousands of shapes is far slower to fill.
  function layer(items, trace, colour, lineWidth) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth });
    for (let start = 0; start < items.length; start += 8) {
      pen.beginPath();
      items.slice(start, start + 8).forEach(trace);
      lineWidth ? pen.stroke() : pen.fill();
    }
  }

  function draw() {
    if (!scene?.radii || !frame?.ids || !el.clientWidth) return;
    const ratio = window.devicePixelRatio;
    [canvas.width, canvas.height] = [el.clientWidth * ratio, el.clientHeight * ratio];
    pen.scale(ratio, ratio);
    const { scale, place } = projection();
    const range = (length) => Array.from({ length }, (_, at) => at);
    const link = (at) => {
      pen.moveTo(...place(scene.seats, frame.linkSeats[at]));
      pen.lineTo(...place(scene.centres, frame.linkScandals[at]));
    };
    const disc = (at) => circle(...place(scene.centres, at), scene.radii[at] * scale);
    for (const [marks, colour] of [[0, "#cbd2d9"], [RECIDIVIST, "#e8a370"]]) {
      const links = range(frame.linkSeats.length).filter((at) => (frame.linkMarks[at] & RECIDIVIST) === marks);
      layer(links, link, colour, Math.max(0.2 * scale, 0.6));
    }
    layer(range(frame.scandals), disc, PALE);
    layer([...frame.live], disc, LIVE);
    spots = Array.from(frame.ids, (id, at) => {
      const [x, y] = place(scene.seats, frame.seats[at]);
      const marks = frame.marks[at];
      return { id, x, y, marks, size: Math.max((marks & RECIDIVIST ? 0.95 : 0.55) * scale, marks & RECIDIVIST ? 2.2 : 1), words: describe(marks, frame) };
    });
    drawPeople(spots);
    drawStrip();
    layer(spots.filter((s) => s.id === model.get("selected")), (s) => circle(s.x, s.y, s.size + 7), INK, 2);
    Object.assign(canvas.dataset, { period: frame.period, people: frame.ids.length });
    canvas.spots = spots;
  }

  function drawPeople(people) {
    const having = (mask, bits) => people.filter((s) => (s.marks & mask) === bits);
    const dot = (s) => circle(s.x, s.y, s.size);
    const ring = (s) => circle(s.x, s.y, s.size + 2.8);
    const diamond = (s) => polygon(s.x, s.y, 1.45 * s.size, [[0, 1], [1, 0], [0, -1], [-1, 0]]);
    const square = (s) => polygon(s.x, s.y, s.size + 2.5, [[1, 1], [1, -1], [-1, -1], [-1, 1]]);
    const cross = (s) => polygon(s.x, s.y, s.size + 1, [[1, 1], [-1, -1], [0, 0], [1, -1], [-1, 1], [0, 0]]);
    layer(having(RECIDIVIST, 0), dot, GREY);
    layer(having(RECIDIVIST | HUB, RECIDIVIST), dot, VERMILION);
    layer(having(HUB, HUB), diamond, VERMILION);
    layer(having(CONVICTED, CONVICTED), cross, INK, 1.3);
    layer(having(PICKED | RECIDIVIST, PICKED | RECIDIVIST), ring, BLUE, 2);
    layer(having(PICKED | RECIDIVIST, PICKED), frame.truth ? square : ring, frame.truth ? INK : BLUE, frame.truth ? 1.3 : 2);
  }

  function drawStrip() {
    const [count, top] = [frame.outsiders.length, el.clientHeight - STRIP];
    Object.assign(pen, { font: "13px system-ui, sans-serif", fillStyle: "#52606d" });
    if (!frame.period) {
      pen.textAlign = "center";
      pen.fillText("Press Play, and watch the scandals open.", el.clientWidth / 2, el.clientHeight / 2);
    }
    if (!count) return;
    pen.clearRect(0, top, el.clientWidth, STRIP);
    pen.fillText(`${frame.truth ? "Honest people picked" : "Picked from outside the network"}: ${count}`, 16, top + 14);
    const gap = Math.min(17, (el.clientWidth - 40) / count);
    const words = [frame.truth && "honest", "picked"].filter(Boolean);
    const row = Array.from(frame.outsiders, (id, at) => ({ id, x: 22 + at * gap, y: top + 30, marks: PICKED, size: 3, words }));
    drawPeople(row);
    spots.push(...row);
  }

  function spotAt({ offsetX, offsetY }) {
    const distance = (s) => Math.hypot(s.x - offsetX, s.y - offsetY);
    return spots.filter((s) => distance(s) < s.size + 6).sort((a, b) => distance(a) - distance(b))[0];
  }

  function send(name, value) {
    model.set(name, value);
    model.save_changes();
  }

  function update() {
    frame = unpack(model.get("frame"), Int32Array);
    tip.hidden = true;
    draw();
    clearTimeout(timer);
    if (model.get("playing")) timer = setTimeout(() => send("tick", model.get("tick") + 1), STEP_MILLISECONDS);
  }

  function start() {
    scene = unpack(model.get("scene"), Float32Array);
    Object.assign(view, { zoom: 1, x: 0, y: 0 });
    update();
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    const factor = Math.min(Math.max(view.zoom * Math.exp(-event.deltaY / 400), 0.5), 40) / view.zoom;
    const [x, y] = [event.offsetX - el.clientWidth / 2, event.offsetY - (el.clientHeight - STRIP) / 2];
    Object.assign(view, { zoom: view.zoom * factor, x: x + (view.x - x) * factor, y: y + (view.y - y) * factor });
    draw();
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
      draw();
    }
    tip.hidden = !spot;
    canvas.style.cursor = spot ? "pointer" : "grab";
    if (!spot) return;
    tip.textContent = [`Person ${spot.id}`, ...spot.words].join(" · ");
    Object.assign(tip.style, { left: `${Math.min(spot.x + 12, el.clientWidth - tip.offsetWidth)}px`, top: `${Math.max(spot.y - 34, 0)}px` });
  };
  canvas.onpointerup = (event) => {
    if (drag?.travelled < 5) send("selected", spotAt(event)?.id ?? 0);
    drag = null;
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  refit.onclick = start;

  const resizing = new ResizeObserver(draw);
  resizing.observe(el);
  model.on("change:scene", start);
  model.on("change:frame", update);
  model.on("change:playing", update);
  model.on("change:selected", draw);
  start();
  return () => {
    clearTimeout(timer);
    resizing.disconnect();
  };
}

export default { render };
